"""The spaCy component: `nlp.add_pipe("keyext")` fills `doc._.keyphrases`.

spaCy imports this file whenever any pipeline loads, so it imports nothing heavy.
"""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc


class KeyphraseComponent:
    """Ranks each text exactly as `KeyphraseExtractor` does, whatever else the pipeline holds."""

    def __init__(self, lang: str, top: int, options: dict[str, Any]) -> None:
        from keyext.extractor import KeyphraseExtractor

        self._extractor = KeyphraseExtractor(**{"lang": lang, **options})
        self._top = top
        if not Doc.has_extension("keyphrases"):
            Doc.set_extension("keyphrases", getter=_keyphrases)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        docs, copies = tee(docs)
        ranked = self._extractor.rank_many((doc.text for doc in copies), top=self._top)
        for doc, phrases in zip(docs, ranked, strict=True):
            # Plain values, so that `Doc.to_bytes`, `DocBin` and `n_process` keep working.
            doc.user_data["keyext"] = [
                (p.text, p.score, [(s.start, s.end) for s in p.spans]) for p in phrases
            ]
            yield doc


def _keyphrases(doc: Doc) -> list[Any]:
    from keyext.documents import Keyphrase, Span

    return [
        Keyphrase(text, score, tuple(Span("text", *span) for span in spans))
        for text, score, spans in doc.user_data.get("keyext", ())
    ]


@Language.factory("keyext", default_config={"top": 15, "options": {}}, assigns=["doc._.keyphrases"])
def make_component(nlp: Language, name: str, top: int, options: dict[str, Any]) -> KeyphraseComponent:
    """`options` are the arguments of `KeyphraseExtractor`; the language is the pipeline's."""
    return KeyphraseComponent(nlp.lang or "en", top, options)
