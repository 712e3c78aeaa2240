teacher: ???  # an extractor's folder, or `bundled`
width: null  # a multiple of the width of the teacher's attention heads; null is about half the teacher's
feed_forward: 384
cross: 0.5  # chance that a sentence goes on, from one of its words, as another does
noise: 0.03  # chance that a word is replaced by any of the vocabulary's or the text's
