# @package _global_
# The settings of Kale et al. 2023, section 5.4, which take a GPU. For its pretraining, run kgvl_commongen and give init.
defaults:
  - kgvl_iu

model:
  bart: facebook/bart-large-cnn  # the paper names this model's vocabulary
  encoder_layers: null
  decoder_layers: null
  backbone: microsoft/resnet-152
  max_report_tokens: 500

data:
  batch_size: 18

optimizer:
  encoder_lr: 1e-5
  head_lr: 1e-5
  warmup: 0.1  # the paper is silent

trainer:
  max_epochs: 15
  accumulate_grad_batches: 6

decoding: {beams: 5, length_penalty: 0.6, samples: 0}
