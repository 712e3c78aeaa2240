# @package _global_
# A faster extractor that answers as model.teacher does. It learns the teacher's answers on the text of data.train.
defaults:
  - override /model: student

data:
  batch_size: 64
  augmentation:
    swap: 0.1

optimizer:
  encoder_lr: 8e-4
  head_lr: 6e-4
  warmup: 0.02
  beta2: 0.98

trainer:
  max_epochs: 22
