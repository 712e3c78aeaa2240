defaults:
  - common
  - model: pure
  - data: labelled
  - trainer: default
  - logger: local
  - _self_
  - experiment: pure_cxr

optimizer:  # AdamW, with a linear rise and fall of the learning rates, and gradients clipped to a norm of 1
  encoder_lr: 3e-4
  head_lr: 2e-3
  warmup: 0.1  # share of the steps
  weight_decay: 0.01

init: null  # `bundled` or an extractor's folder, to train further in place of a new `model`
resume: false  # go on from the last checkpoint in output_dir

hydra:
  job:
    name: train
  help:
    header: |
      Train an extractor on labelled sentences.

        experiment=pure_cxr 'data.train=[bundled,mine.jsonl]' 'data.dev=[dev.jsonl]' output_dir=out
