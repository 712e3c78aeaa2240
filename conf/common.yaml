# Shared by all commands.
defaults:
  - override /hydra/job_logging: none
  - _self_

output_dir: outputs/${hydra:job.name}/${now:%Y-%m-%d_%H-%M-%S-%f}
seed: 0

hydra:
  # Commands write their own files, and only once they have succeeded.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweep-${now:%Y-%m-%d_%H-%M-%S-%f}
    subdir: ${hydra.job.num}
  callbacks:
    summary:
      _target_: rexkg.commands.sweep.SweepSummary
