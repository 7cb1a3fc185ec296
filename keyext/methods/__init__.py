"""The ranking methods, one a file. To add one, write its `score` function and name it here."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hsent_core.encoder import Encoder
    from keyext.methods.method import Method

HGUKE: dict[str, dict[str, Any]] = {
    "hguke": {},
    "hguke-global": {"reading": "global"},
    "hguke-clipped": {"reading": "clipped"},
    "hguke-document": {"whole_document": True},
    "hguke-max": {"pooling": "max"},
    "hguke-euclidean": {"distance": "euclidean"},
    "hguke-cosine": {"distance": "cosine"},
}
WITH_ENCODER = (*HGUKE, "jointgl", "sifrank", "mderank", "keygames", "embedrank")
WITHOUT_ENCODER = ("tfidf", "textrank", "singlerank", "positionrank", "topicrank", "multipartiterank")
METHODS = ("fitted", *WITH_ENCODER, *WITHOUT_ENCODER)
RANKERS = ("default", "default-multilingual", "light")
STYLES = ("tags", "keywords", "phrases")
_WINDOW = 512


def unsupervised(name: str, encoder: "Encoder | None") -> "Method":
    """Any method but `fitted`. Its file is imported only now, since `--help` reads the names above."""
    from keyext.methods.method import Method

    score = import_module(f"{__name__}.{name.partition('-')[0]}").score
    if name in WITHOUT_ENCODER:
        return Method(score)
    if name in ("embedrank", "mderank"):  # These run the encoder themselves.
        return Method(partial(score, encoder=encoder), _WINDOW if name == "embedrank" else None)
    return Method(partial(score, **HGUKE.get(name, {})), _WINDOW, by_occurrence=name in (*HGUKE, "jointgl"))
