# @package _global_
# The bundled extractor, trained further on your own sentences. Its research-only terms carry over.
init: bundled

data:
  train: ???
  dev: ???

optimizer:
  encoder_lr: 5e-5
  head_lr: 3e-4

trainer:
  max_epochs: 6
