_target_: rexkg.tracking.weights_and_biases.WandbTracker
project: rexkg
entity: null
group: null  # by default the sweep's name, or else that of output_dir
mode: null  # online or offline; by default as W&B is set up
share_graphs: false  # graphs hold terms from the reports
