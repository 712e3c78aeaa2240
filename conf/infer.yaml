defaults:
  - common
  - reading
  - extractor: pure
  - linker: lexicon
  - embedder: minilm
  - graph: default
  - logger: local
  - trainer: null  # `ddp` shares extraction out
  - _self_
  - experiment: null

input: ???  # reports, saved extractions or a saved graph

hydra:
  job:
    name: infer
  help:
    header: |
      Extract entities and relations from reports, and build their knowledge graph.

        input=reports.csv output_dir=out
