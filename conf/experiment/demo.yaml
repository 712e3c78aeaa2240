# @package _global_
# For evaluate.py: the bundled sample.
reference: ${assets:sample/reference.csv}
candidates:
  - ${assets:sample/fluent.csv}
  - ${assets:sample/repetitive.csv}
  - ${assets:sample/always_normal.csv}
note: This demo is made up. A language model wrote all its reports, and no real patient, radiologist or generator is behind them.
