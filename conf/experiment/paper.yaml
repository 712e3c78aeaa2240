# @package _global_
# For infer.py and evaluate.py: the graph as the paper builds it. docs/paper.md lists what still differs.
# The paper's extractor is not published. Train one with experiment=pure_cxr_paper, and give it as extractor.path.
defaults:
  - override /linker: scispacy
  - override /embedder: medcpt

section: findings
graph:
  min_count: 5  # the paper names one threshold, C, for nodes and edges
  min_edge_count: 5
  merge_threshold: 0.95
