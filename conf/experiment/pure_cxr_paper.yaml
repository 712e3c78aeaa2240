# @package _global_
# PURE as the paper trains it, which takes a GPU. Give it labels with data.train; docs/paper.md lists what differs.
model:
  encoder: microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext  # from the authors' code
  layers: null
  relations: markers
  positions_per_word: 5  # the most that leaves room for 96 words

optimizer:
  encoder_lr: 2e-5
  head_lr: 5e-4  # the paper is silent; from the authors' code

data:
  batch_size: 8  # likewise
  augmentation: {swap: 0, strip: 0}

trainer:
  max_epochs: 20  # likewise, for their relation model
