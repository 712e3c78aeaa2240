labels: ???  # NIH's Data_Entry_2017.csv
images: ???  # their folder
batch_size: 32  # for each process
workers: 2
