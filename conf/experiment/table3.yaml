# @package _global_
# For evaluate.py: the protocol of the paper's Table 3. `reference` is a corpus's graph.json under the defaults, and
# `candidates` is that corpus, built under each setting in conf/ablation. The scoring embedder stays fixed.
# The paper's other embedder, BioLORD, has rows of its own: ablation=biolord_95,biolord_90
reference: ???
candidates: ???

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      ablation: threshold_90,studies_100,studies_1000,studies_10000
