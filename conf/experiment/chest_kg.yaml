# @package _global_
# Builds, scores and draws chestX-KG from the training split. docs/generation.md gives the rules.
defaults:
  - override /data: studies
  - override /model: kgvl

job: build_chest_kg
cache: true
cache_dir: null

graph:
  path: null  # a chest_kg.csv, such as one that a radiologist corrected, in place of building one
  min_studies: null  # for a triple; by default one in 300 training studies, and at least 2
