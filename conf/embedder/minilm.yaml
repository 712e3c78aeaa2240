_target_: rexkg.graph.embedder.Embedder
model: sentence-transformers/all-MiniLM-L6-v2  # a name or a folder
pooling: mean
