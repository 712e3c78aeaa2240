"""Knowledge graphs from radiology reports, and ReXKG's scores for comparing them."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rexkg.analysis.settings import AnalysisSettings
    from rexkg.errors import InputError
    from rexkg.extraction.extractor import Extractor
    from rexkg.extraction.llm import LLMExtractor
    from rexkg.graph.building import Thresholds
    from rexkg.graph.embedder import Embedder
    from rexkg.graph.lexicon import LexiconLinker
    from rexkg.graph.saving import save_graph
    from rexkg.graph.umls import UmlsLinker
    from rexkg.metric import ReXKGScore
    from rexkg.pipeline import Pipeline
    from rexkg.reports.reading import Source
    from rexkg.reports.text import mentions
    from rexkg.sides import read

__version__ = "0.3.0"
ASSETS = Path(__file__).parent / "assets"
__all__ = [
    "AnalysisSettings",
    "Embedder",
    "Extractor",
    "InputError",
    "LLMExtractor",
    "LexiconLinker",
    "Pipeline",
    "ReXKGScore",
    "Source",
    "Thresholds",
    "UmlsLinker",
    "mentions",
    "read",
    "save_graph",
]
_HOMES = {
    "AnalysisSettings": "analysis.settings",
    "Embedder": "graph.embedder",
    "Extractor": "extraction.extractor",
    "InputError": "errors",
    "LLMExtractor": "extraction.llm",
    "LexiconLinker": "graph.lexicon",
    "Pipeline": "pipeline",
    "ReXKGScore": "metric",
    "Source": "reports.reading",
    "Thresholds": "graph.building",
    "UmlsLinker": "graph.umls",
    "mentions": "reports.text",
    "read": "sides",
    "save_graph": "graph.saving",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, since torch takes seconds."""
    if name not in _HOMES:
        raise AttributeError(f"module 'rexkg' has no attribute '{name}'")
    return getattr(import_module(f"rexkg.{_HOMES[name]}"), name)
