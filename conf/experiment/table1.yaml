# @package _global_
# For evaluate.py: the protocol of the paper's Tables 1 and A2. Each half of a corpus is the benchmark for the other.
# Add a model with: '+candidates.mine={path:mine.csv,half:${benchmark}}'
corpus: ???
benchmark: first
opposite: {first: second, second: first}

reference:
  path: ${corpus}
  half: ${benchmark}
candidates:
  other_half:
    path: ${corpus}
    half: ${opposite.${benchmark}}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      benchmark: first,second
