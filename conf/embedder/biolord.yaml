# The paper's ablation.
_target_: rexkg.graph.embedder.Embedder
model: FremyCompany/BioLORD-2023  # a name or a folder
pooling: mean
