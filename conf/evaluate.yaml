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

# docs/analysis.md explains these.
analysis:
  enabled: auto  # false gives NSC, AMS and SCS alone; `auto` does so in a sweep
  draws: 100  # pairs of halves behind the intervals and tests
  near: 0.7  # the similarity from which a missing term counts as nearly matched
  bertscore: false  # true, or a model's name or folder
  bertscore_layer: null  # by default the one that bert-score lists for the model
training_corpus: null  # shows how often the models saw each descriptor and measurement
groups: null  # {specialist:[model_a,model_b],generalist:[model_c]}
report_scores: null  # CXR-Report-Metric's files: {model_a:FILE}
report:
  examples: false  # true puts sentences of the reference on the page
  figures: [svg]  # any of svg, pdf and png

allow_mixed_extractors: false
note: null  # printed under the table

hydra:
  job:
    name: evaluate
  help:
    header: |
      Score how much of the radiologists' knowledge graph each model's reports cover.

        reference=radiologists.csv 'candidates=[model_a.csv,model_b.csv]' output_dir=out
