# Shared by infer and evaluate. docs/files.md explains how files are read.
section: findings  # or impression, both, all
# These hold for every file. For one file, give it as {path:FILE,text_column:NAME,id_column:NAME,split:NAME,sheet:NAME}.
text_column: null
id_column: null
split: null
max_reports: null  # a sample of studies, drawn by `seed`

cache: true  # keeps labels by a hash of each sentence, and no text
cache_dir: null  # the user's cache folder
export: []  # any of graphml and csv; infer also has radgraph
