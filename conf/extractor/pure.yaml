_target_: rexkg.extraction.extractor.Extractor
path: null  # a folder that train.py wrote; null is the bundled extractor
batch_size: 128  # sentences; on a CPU, long ones go in smaller batches
precision: auto  # bf16 where the hardware has it, else fp32. Close calls are always made in fp32
device: auto  # a CUDA GPU if there is one
