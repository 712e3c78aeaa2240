# UMLS, or any knowledge base in scispaCy's JSON Lines. See docs/linking.md.
_target_: rexkg.graph.umls.UmlsLinker
kb: null  # a file; null is scispaCy's UMLS, which is downloaded once
threshold: 1.0  # 1 links exact names and aliases, as the paper's code does. Below 1, near spellings link too
index: null  # for near spellings: a folder with scispaCy's index of `kb`
