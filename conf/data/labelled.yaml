train: [bundled]  # files (docs/training.md); `bundled` is the package's whole corpus
dev: []  # without any, a tenth of `train` is held out
max_sentences: null  # a sample of `train`, drawn by `seed`
batch_size: 32  # over all processes
augmentation:
  swap: 0.05  # chance that an entity is replaced by another word with its label
  strip: 0.15  # chance that a sentence loses its commas, colons, brackets and hyphens
