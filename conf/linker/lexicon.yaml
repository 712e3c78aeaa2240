_target_: rexkg.graph.lexicon.LexiconLinker
path: null  # a file of `concept: variant, variant` lines; null is the bundled lexicon
