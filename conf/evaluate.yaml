defaults:
  - common
  - reading
  - extractor: pure
  - linker: lexicon
  - embedder: minilm
  - embedder@merge_embedder: null  # merges nodes, if another than `embedder` is to
  - graph: default
  - logger: local
  - trainer: null  # `ddp` shares extraction out
  - _self_
  - experiment: null
  - ablation: null

# Each file holds reports, saved extractions or a saved graph.
reference: null
candidates: null  # a path, a list of paths, or a mapping of name to path

scs:
  k: 2  # nodes in a subgraph: 2 or 3
  top: 0.1  # the share of subgraphs that is scored

allow_mixed_extractors: false
note: null  # printed under the table

hydra:
  job:
    name: evaluate
  help:
    header: |
      Score how much of the radiologists' knowledge graph each model's reports cover.

        reference=radiologists.csv 'candidates=[model_a.csv,model_b.csv]' output_dir=out
