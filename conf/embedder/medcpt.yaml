# The paper's default.
_target_: rexkg.graph.embedder.Embedder
model: ncbi/MedCPT-Query-Encoder  # a name or a folder
pooling: first
