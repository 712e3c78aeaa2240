backbone: microsoft/resnet-50  # any transformers vision model, by name or folder
