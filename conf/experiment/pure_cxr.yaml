# @package _global_
# A chest X-ray extractor from the package's own sentences alone, in minutes on a CPU.
data:
  train: [bundled_chest_xray]

trainer:
  max_epochs: 15
