# @package _global_
# The paper's pretraining (section 5.3), on your copies of CommonGen and ConceptNet. It reads no studies, and scores no test split.
defaults:
  - kgvl_paper

job: pretrain_generator

model:
  images: false
  max_input_tokens: 32
  max_report_tokens: 64

data:
  train: ???  # commongen.train.jsonl
  dev: ???  # commongen.dev.jsonl
  conceptnet: ???  # conceptnet-assertions-5.7.0.csv.gz
  batch_size: 60

trainer:
  max_epochs: 10
