# @package _global_
graph:
  merge_threshold: 0.90
