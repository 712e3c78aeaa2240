_target_: rexkg.extraction.extractor.Extractor
path: null  # a folder that train.py wrote; null is the bundled extractor
batch_size: 128
precision: auto  # bf16 where the hardware has it, else fp32. Both give the same labels
device: auto  # a GPU if there is one
