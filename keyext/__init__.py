"""Keyphrases from documents. The names in `__all__` are public; every module is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hsent_core.errors import DataError, HsentError, UsageError

if TYPE_CHECKING:
    from keyext.documents import Document, Keyphrase, Span
    from keyext.evaluation.scoring import evaluate
    from keyext.extractor import KeyphraseExtractor
    from keyext.fitting import fit
    from keyext.io.sources import read_documents
    from keyext.vectorizer import KeyphraseVectorizer

__all__ = [
    "DataError",
    "Document",
    "HsentError",
    "Keyphrase",
    "KeyphraseExtractor",
    "KeyphraseVectorizer",
    "Span",
    "UsageError",
    "evaluate",
    "fit",
    "read_documents",
]

_MODULES = {
    "KeyphraseExtractor": "extractor",
    "KeyphraseVectorizer": "vectorizer",
    "evaluate": "evaluation.scoring",
    "fit": "fitting",
    "read_documents": "io.sources",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import keyext` and `keyext --help` are instant."""
    if name not in __all__:
        raise AttributeError(f"module 'keyext' has no attribute {name!r}")
    return getattr(import_module(f"keyext.{_MODULES.get(name, 'documents')}"), name)


def __dir__() -> list[str]:
    return __all__
