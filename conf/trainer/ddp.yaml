# Several GPUs, CPU processes or Slurm nodes. Training shares out each batch, and extraction the distinct sentences.
defaults:
  - default

strategy: ddp
devices: 2  # on each node
