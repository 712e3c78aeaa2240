_target_: lightning.Trainer
max_epochs: 12
accelerator: auto
devices: 1
num_nodes: 1
precision: auto  # bf16-mixed where the hardware has it, else 32-true; or any of Lightning's
num_sanity_val_steps: 0
log_every_n_steps: 10
enable_model_summary: false
