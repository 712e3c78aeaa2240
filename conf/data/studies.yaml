reports: ${assets:sample/tagged.csv}  # Kaggle's indiana_reports.csv, Open-i's archive, or your own; this one is made up
split: null  # a JSON file of ids under train, val and test; without it, a tenth each is held out
projections: null  # Kaggle's indiana_projections.csv
images: null  # their folder
features: null  # or an .npz of precomputed vectors
batch_size: 16  # on average, over all processes
