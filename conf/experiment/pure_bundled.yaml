# @package _global_
# The parent of the extractor in the package. Its card, rexkg/assets/extractor/README.md, gives the data and the whole recipe.
data:
  folder: ???  # holds the labelled files, which are not part of this project
  train:
    - bundled
    - ${data.folder}/chexpert-train.jsonl
    - ${data.folder}/iu-train.jsonl
    - ${data.folder}/roco-train.jsonl
    - ${data.folder}/general/extractions.jsonl
    - ${data.folder}/crossed-first/extractions.jsonl
    - ${data.folder}/crossed-second/extractions.jsonl
  dev:
    - ${data.folder}/chexpert-dev.jsonl
    - ${data.folder}/iu-dev.jsonl
    - ${data.folder}/roco-dev.jsonl
    - bundled_dev

# GPT-4 labels one word in several ways. Teachers' labels and a running average keep the model from learning that by heart.
optimizer:
  encoder_lr: 2.5e-4
trainer:
  max_epochs: 7
  callbacks:
    - _target_: lightning.pytorch.callbacks.EMAWeightAveraging
      decay: 0.99
      update_every_n_steps: 10
      update_starting_at_step: 400
      use_buffers: false
