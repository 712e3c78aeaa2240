# @package _global_
defaults:
  - override /embedder@merge_embedder: biolord

graph:
  merge_threshold: 0.90
