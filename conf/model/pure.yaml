encoder: sentence-transformers/all-MiniLM-L6-v2  # any BERT-like model, by name or folder
layers: 3  # keep the lowest ones; null keeps all
relations: one_pass  # shares the entity model's encoder. `markers` is the paper's: its own encoder, a pass per pair
positions_per_word: 1  # further word pieces are summed into the last position
max_span_width: 8  # in words: `2 cm x 3 cm x 4 cm`
hidden: 128
dropout: 0.1
