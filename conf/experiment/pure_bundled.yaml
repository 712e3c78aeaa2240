# @package _global_
# The extractor in the package. Its card, rexkg/assets/extractor/README.md, describes the data.
data:
  folder: ???  # holds the labelled files, which are not part of this project
  train:
    - bundled
    - ${data.folder}/chexpert-train.jsonl
    - ${data.folder}/iu-train.jsonl
    - ${data.folder}/roco-train.jsonl
  dev:
    - ${data.folder}/chexpert-dev.jsonl
    - ${data.folder}/iu-dev.jsonl
    - ${data.folder}/roco-dev.jsonl

trainer:
  max_epochs: 10

optimizer:
  encoder_lr: 1e-4  # a higher rate, or more epochs, learns the noise in the entity labels by heart
