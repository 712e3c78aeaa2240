# @package _global_
# The large model that labels further text for the bundled extractor, whose card gives the whole recipe.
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
    - bundled_dev

model:
  encoder: google-bert/bert-base-uncased
  layers: null
  positions_per_word: 4

optimizer:
  encoder_lr: 6e-5

trainer:
  max_epochs: 4
