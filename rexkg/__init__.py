"""Knowledge graphs from radiology reports, and ReXKG's scores for comparing them."""

__version__ = "0.1.0"
