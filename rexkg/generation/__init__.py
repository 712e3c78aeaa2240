"""KGVL-BART (Kale et al. 2023): reports from images, tags and a knowledge graph. Nothing else imports it."""
