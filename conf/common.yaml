# Shared by all commands.
defaults:
  - override /hydra/job_logging: none
  - _self_

output_dir: outputs/${hydra:job.name}/${now:%Y-%m-%d_%H-%M-%S}
seed: 0

hydra:
  # Commands write their own files, and only once they have succeeded.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: .
