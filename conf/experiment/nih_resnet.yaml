# @package _global_
# The paper's NIH-ResNet. Give the backbone/ that it writes to kgvl_iu as model.backbone. The paper states no settings.
defaults:
  - override /data: nih
  - override /model: vision

job: train_backbone

optimizer:
  encoder_lr: 1e-4
  head_lr: 1e-3

trainer:
  max_epochs: 5
