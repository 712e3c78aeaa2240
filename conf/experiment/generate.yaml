# @package _global_
# For infer.py: reports from a generator that train.py wrote. They are not for clinical use.
job: generate
generator: ???  # its folder

input: null  # a file of studies,
projections: null
tags: null  # or one study: 'Cardiomegaly/mild;Pleural Effusion/left'
frontal: null
lateral: null

images: null  # the folder of the images; by default that of `input`
features: null  # or their precomputed vectors
backbone: null  # where the one that it was trained with lies now
decoding: {beams: null, length_penalty: null, samples: null}  # null is as it was trained
