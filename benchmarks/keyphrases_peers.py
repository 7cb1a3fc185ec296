"""The real KeyBERT, YAKE and PyTextRank, each loaded once and then called as its own docs advise."""

from collections.abc import Callable, Sequence
from typing import Any

from hsent_core.encoder import DEFAULT_ENCODER
from keyext.documents import Document
from keyext.text.languages import get_language
from keyext.text.pipelines import locate

Extract = Callable[[Sequence[Document]], list[list[str]]]

_TOP = 30  # Scoring removes repeats before it cuts at 15.


def keybert(lang: str) -> Extract:
    """With KeyphraseVectorizers' noun phrases, and all documents in one call, as its docs advise."""
    from keybert import KeyBERT
    from keyphrase_vectorizers import KeyphraseCountVectorizer
    from nltk import redos

    redos.DEFAULT_TIMEOUT = None  # Its one regular expression over a whole set outlasts NLTK's five seconds.
    model = KeyBERT(DEFAULT_ENCODER)
    nlp = _spacy(lang, exclude=["parser", "attribute_ruler", "lemmatizer", "ner"])

    def extract(documents: Sequence[Document]) -> list[list[str]]:
        vectorizer = KeyphraseCountVectorizer(nlp, stop_words=sorted(nlp.Defaults.stop_words))
        found = model.extract_keywords(_texts(documents), vectorizer=vectorizer, top_n=_TOP)
        return [[phrase for phrase, _ in pairs] for pairs in (found if len(documents) > 1 else [found])]

    return extract


def yake(lang: str) -> Extract:
    from yake import KeywordExtractor

    model = KeywordExtractor(lan=lang, top=20)  # Its default; asking for more makes it slower.
    return lambda documents: [[phrase for phrase, _ in model.extract_keywords(t)] for t in _texts(documents)]


def pytextrank(lang: str) -> Extract:
    import pytextrank  # noqa: F401

    nlp = _spacy(lang, exclude=[])
    nlp.add_pipe("textrank")
    return lambda documents: [
        [phrase.text for phrase in doc._.phrases[:_TOP]] for doc in nlp.pipe(_texts(documents), batch_size=8)
    ]


PEERS: dict[str, Callable[[str], Extract]] = {"KeyBERT": keybert, "YAKE": yake, "PyTextRank": pytextrank}


def _spacy(lang: str, exclude: list[str]) -> Any:
    import spacy

    return spacy.load(locate(get_language(lang).pipeline), exclude=exclude)


def _texts(documents: Sequence[Document]) -> list[str]:
    return [" ".join((f"{d.title}. {d.text}" if d.title else d.text).split()) for d in documents]
