# @package _global_
# A chest X-ray extractor from the bundled corpus alone, in minutes on a CPU.
trainer:
  max_epochs: 15
