# Thresholds count reports. `auto` is one per 2,000 reports of the reference, from 2 to 5.
min_count: auto
min_edge_count: auto
merge_threshold: 0.95  # cosine at which two nodes of one type merge
