"""The three commands. Hydra stops here: everything below takes typed arguments."""
