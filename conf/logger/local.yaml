# Nothing leaves the machine. Training curves go to output_dir/logs.
_target_: rexkg.tracking.local.Tracker
