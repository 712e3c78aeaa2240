# @package _global_
# KGVL-BART on IU X-Ray, with settings for a CPU. docs/generation.md gives its scores.
defaults:
  - chest_kg

job: train_generator

model:  # of bart-base's 6 and 6, so that a CPU without bf16 ends within the hour
  encoder_layers: 2
  decoder_layers: 3

data:
  batch_size: 12

optimizer:
  encoder_lr: 2e-4  # of BART
  head_lr: 1e-3  # of the graph layer and the images' projection
  warmup: 0.06
  beta2: 0.98

trainer:
  max_epochs: 4

decoding:
  beams: 4
  length_penalty: 1.0
  samples: 16  # if any, the beam or sample that agrees most with the samples is chosen

scoring:
  bertscore: false  # true, or a model's name or folder
  bertscore_layer: null
  bleurt: null  # a checkpoint in transformers' form
