bart: facebook/bart-base  # any BART, by name or folder
encoder_layers: null  # how many to keep, spread from the first to the last; null keeps all
decoder_layers: null
tags: true  # false hides the tags from the encoder. They still ground the graph, unless that is off too
graph: true
images: true  # where data.images or data.features is given
backbone: microsoft/resnet-50  # any transformers vision model, by name or folder; it stays frozen
max_input_tokens: 300
max_report_tokens: 200
dropout: 0.1
label_smoothing: 0.0
