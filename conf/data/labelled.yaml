train: [bundled]  # files (docs/training.md); `bundled` is the package's corpus
dev: []  # without any, a tenth of `train` is held out
batch_size: 32
augmentation:
  swap: 0.15  # chance that an entity is replaced by another word with its label
  strip: 0.15  # chance that a sentence loses its commas, colons, brackets and hyphens
