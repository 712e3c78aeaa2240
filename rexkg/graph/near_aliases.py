"""What takes scispaCy itself: fetching UMLS, and finding the aliases that are spelt nearly like a term."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from rexkg.errors import InputError, require_extra
from rexkg.graph.knowledge_base import KnowledgeBase

SECOND_STEP = " && pip install --no-deps --ignore-requires-python scispacy (near matches take Python 3.14)"
NEIGHBOURS = 30  # as in scispaCy's linker
MAX_UNINDEXED_ALIASES = 300_000


def umls_file() -> Path:
    require_extra("Fetching UMLS, where linker.kb names no file,", "scispacy", "scispacy", "spacy", then=SECOND_STEP)
    from scispacy.linking_utils import DEFAULT_UMLS_PATH

    return Path(_fetched(DEFAULT_UMLS_PATH))


class NearAliases:
    """scispaCy's candidate generator, on the index in a folder, on UMLS's own, or on one that is built here."""

    def __init__(self, kb: KnowledgeBase, threshold: float, index: str | Path | None, is_umls: bool) -> None:
        require_extra("A linker.threshold below 1", "scispacy", "scispacy", "nmslib", then=SECOND_STEP)
        from scispacy import candidate_generation, linking_utils

        if index:
            aliases, vectorizer, neighbours = _load_index(Path(str(index)).expanduser())
        elif is_umls:
            paths = map(_fetched, candidate_generation.UmlsLinkerPaths)
            aliases, vectorizer, neighbours = candidate_generation.LinkerPaths(*paths).load()
        else:
            aliases, vectorizer, neighbours = _build_index(kb)
        aliases = [alias.strip() for alias in aliases]  # as the concepts' are
        whole = linking_utils.KnowledgeBase(linking_utils.Entity(*concept) for concept in kb)
        if not all(alias in whole.alias_to_cuis for alias in aliases):
            raise InputError(f"The index has aliases that {kb.path} lacks. Give linker.index the one made from it.")
        # It would download UMLS for any argument that is left out.
        self.generator = candidate_generation.CandidateGenerator(neighbours, vectorizer, aliases, whole)
        self.threshold, self.signature = threshold, f"{'index' if index or is_umls else 'scan'}{threshold}"

    def __call__(self, term: str) -> list[str]:
        """The most similar first. scispaCy's own order of ties varies between runs."""
        found = (zip(own.similarities, own.aliases, strict=True) for own in self.generator([term], NEIGHBOURS)[0])
        ranked = sorted({(-round(similarity, 4), alias) for pairs in found for similarity, alias in pairs})
        return [alias for negated, alias in ranked if -negated >= self.threshold]


def _fetched(url: str) -> str:
    """scispaCy sends a request even for a file that it has."""
    from scispacy.file_cache import DATASET_CACHE, cached_path, url_to_filename

    digest, _, name = url_to_filename(url).partition(".")
    if cached := sorted(Path(DATASET_CACHE).glob(f"{digest}.*{name}")):
        return str(cached[0])
    try:
        with redirect_stdout(sys.stderr):
            return str(cached_path(url))
    except OSError:
        raise InputError(f"{url} could not be downloaded. Give local copies as linker.kb and linker.index.") from None


def _load_index(folder: Path) -> Any:
    from scispacy.candidate_generation import LinkerPaths

    try:
        return LinkerPaths.from_directory(str(folder)).load()
    except Exception:  # json, joblib, scipy and nmslib each raise their own
        files = "nmslib_index.bin, tfidf_vectorizer.joblib, tfidf_vectors_sparse.npz and concept_aliases.json"
        raise InputError(f"{folder} is not a whole index. linker.index is a folder with scispaCy's {files}.") from None


def _build_index(kb: KnowledgeBase) -> Any:
    """scispaCy's own builder fails with scipy 1.11 and later. This index compares with every alias, so it is exact."""
    import nmslib
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline

    if len(kb.hashes) > MAX_UNINDEXED_ALIASES:
        raise InputError(
            f"{kb.path} has over {MAX_UNINDEXED_ALIASES:,} aliases, so near matches need scispaCy's index of it. "
            "Give linker.index=FOLDER, or linker.threshold=1."
        )
    aliases = sorted({alias for concept in kb for alias in (concept.canonical_name, *concept.aliases) if alias})
    # A fitted vocabulary would drop the trigrams that a small base lacks, and make `hiatal hernia` equal `hernia`.
    trigrams = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), alternate_sign=False, dtype=np.float32)
    vectorizer = make_pipeline(trigrams, TfidfTransformer())
    neighbours = nmslib.init(method="seq_search", space="cosinesimil_sparse", data_type=nmslib.DataType.SPARSE_VECTOR)
    neighbours.addDataPointBatch(vectorizer.fit_transform(aliases))
    neighbours.createIndex()
    return aliases, vectorizer, neighbours
