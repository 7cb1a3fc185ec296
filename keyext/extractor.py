"""Documents in, keyphrases out: candidates, then scores, then selection."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from pathlib import Path
from typing import Any

from hsent_core import MULTILINGUAL_ENCODER
from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.hardware import one_blas_thread
from hsent_core.errors import UsageError
from hsent_core.language import AUTO, languages_of
from hsent_core.progress import Progress, silent
from hsent_core.workers import Workers
from keyext.documents import Document, DocumentLike, Keyphrase, batches
from keyext.methods import METHODS, WITH_ENCODER, unsupervised
from keyext.methods.method import Scores
from keyext.ranker.ranker import Ranker
from keyext.ranker.storage import load_ranker
from keyext.selection import Selector
from keyext.text.aliases import merged
from keyext.text.candidates import Analysis, CandidateFinder
from keyext.text.languages import LANGUAGES, get_language
from keyext.text.token_vectors import analyse_and_encode

log = logging.getLogger(__name__)


class KeyphraseExtractor:
    """Ranks the phrases of documents. Loading takes a second or two, so make one and keep it.

    Args:
        method: `fitted`, or one that uses no labels, such as `hguke` or `tfidf`.
        style: The habit of labellers to follow: `tags`, `keywords` or `phrases`. The default lies between.
        ranker: For `fitted`: `light`, which has no encoder, or a file from `fit`.
        lang: The documents' language, which picks the spaCy pipeline and the default ranker and encoder.
            With `auto` each is read in its own, and one in a language that we lack has no phrases.
        encoder: A Hugging Face name or folder.
        device: Where the encoder runs: `auto`, `cpu` or `cuda`.
        candidates: `index-terms`, `terms`, `nested`, `pattern` or `noun-chunks`, if not the method's own.
        phrases: Your own candidates. Only these are ranked, where they occur.
        stop_phrases: Words or phrases that no keyphrase may overlap, in any case or inflection.
        seeds: Terms to steer the ranking toward.
        min_words, max_words: Limits on a phrase's length. A hyphenated word is one word.
        diversity: From 0, for relevance alone, to 1, for phrases unlike each other.
    """

    def __init__(
        self,
        method: str = "fitted",
        *,
        style: str | None = None,
        ranker: str | Path | Ranker | None = None,
        lang: str = AUTO,
        encoder: str | Path | None = None,
        device: str = "auto",
        candidates: str | None = None,
        phrases: Iterable[str] | None = None,
        stop_phrases: Iterable[str] = (),
        seeds: Iterable[str] = (),
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
    ) -> None:
        if not 0 <= diversity <= 1:
            raise UsageError(f"The diversity is {diversity}, but it must be from 0 to 1.")
        if not 1 <= min_words <= (min_words if max_words is None else max_words):
            raise UsageError(f"No phrase has from {min_words} to {max_words} words. Widen the limits.")
        self._is_auto = lang.lower() == AUTO
        if method == "fitted" and ranker is not None and not isinstance(ranker, Ranker):
            ranker = load_ranker(ranker)
        own = ranker.language if isinstance(ranker, Ranker) else None
        self.lang = lang = (own or "en") if self._is_auto else get_language(lang).code
        asked = {"ranker": ranker, "encoder": encoder, "style": style}
        self.ranker, encoder = _choose_models(method, ranker, lang, None if encoder is None else str(encoder))
        if style is not None and not self.ranker:
            raise UsageError(f"The method {method} has no styles. Leave out --style, or --method.")
        self.ranker = self.ranker and self.ranker.in_style(style)
        self._merges = bool(self.ranker and self.ranker.design.merges and phrases is None)
        source = self.ranker.encoder_source(encoder) if self.ranker and encoder else encoder
        self.encoder = Encoder(source, device=device) if source else None
        if self.ranker:
            self.method = self.ranker.method(self.encoder)
        else:
            self.method = unsupervised(method, self.encoder)
        limits: dict[str, Any] = {
            "phrases": None if phrases is None else _listed(phrases),
            "stop_phrases": _listed(stop_phrases),
            "min_words": min_words,
            "max_words": max_words,
        }
        grammar, seeds = candidates or self.method.grammar, _listed(seeds)
        self._finder = CandidateFinder(lang, grammar, **limits)
        # Seeds and diversity compare meanings, which takes all of an encoder's layers.
        whole = self.encoder
        if encoder and source != encoder and (seeds or diversity):
            whole = Encoder(encoder, device=device)
        self._selector = Selector(
            lang,
            nested=grammar in ("nested", "terms", "index-terms") and phrases is None,
            crowding=self.ranker.design.crowding if self.ranker and phrases is None else 0,
            nesting=self.ranker.design.nesting if self.ranker else 0.4,
            diversity=diversity,
            seeds={self._finder.tagger.key(seed): seed for seed in seeds},
            embed=whole.embed if whole else None,
        )
        options = {"lang": AUTO if self._is_auto else lang, "device": device, **asked, **limits}
        self._by_language: dict[str, KeyphraseExtractor | None] = {lang: self}
        self._remake = partial(
            KeyphraseExtractor, method, **options, candidates=candidates, seeds=seeds, diversity=diversity
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds only the constructor's arguments; the models are loaded again."""
        return self._remake, ()

    def key(self, phrase: str) -> str:
        """The form that all of a phrase's cases and inflections share."""
        return self._finder.tagger.key(phrase)

    def rank(self, text: str, title: str | None = None, top: int = 15) -> list[Keyphrase]:
        """The best `top` phrases of one document, best first, or as many as it has."""
        return next(self.rank_many([Document(text, title)], top))

    def rank_many(
        self,
        documents: Iterable[DocumentLike],
        top: int = 15,
        *,
        ray: bool | str = False,
        progress: Progress = silent,
    ) -> Iterator[list[Keyphrase]]:
        """What `rank` gives for each document, lazily and in order, but faster.

        A document is a string, a `Document`, or a record with `text` and optionally `title`. A missing
        text (None, or NaN from pandas) has no phrases.
        With `ray`, the work is spread over a local Ray cluster, or over the one at that address.
        """
        if top < 1:
            raise UsageError(f"The number of phrases to give is {top}, but it must be at least 1.")
        if isinstance(documents, str):
            raise UsageError("rank_many takes several documents, but got one string. Call rank for that.")
        if isinstance(documents, Mapping) or hasattr(documents, "columns"):
            raise UsageError("rank_many would rank the names of these columns. Pass one column, or records.")
        checked = map(self._with_languages, batches(documents))
        workers = Workers(bool(ray), ray if isinstance(ray, str) else None)
        make = partial(_make_worker, self._remake if ray else lambda: self, top)
        gpu = self.encoder is not None and self._remake.keywords["device"] == "cuda"
        ranked = workers.map_made(make, checked, gpu=gpu)
        return _flattened(ranked, len(documents) if isinstance(documents, Sized) else None, progress)

    def _with_languages(self, documents: list[Document]) -> list[tuple[str, Document]]:
        if not self._is_auto:
            return [(self.lang, document) for document in documents]
        texts = [f"{document.title or ''} {document.text[:2000]}" for document in documents]
        found = list(zip(languages_of(texts, LANGUAGES, self.lang), documents, strict=True))
        method = self._remake.args[0]
        if unread := [
            d.id or "a text" for code, d in found if code not in (("en",) if method == "tfidf" else LANGUAGES)
        ]:
            log.warning(
                "Left out %d documents in languages that we lack, such as %s.", len(unread), unread[0]
            )
        return found

    def _rank_mixed(self, documents: list[tuple[str, Document]], top: int) -> list[list[Keyphrase]]:
        ranked: dict[int, list[Keyphrase]] = {}
        for code in dict.fromkeys(code for code, _ in documents):
            if extractor := self._for_language(code):
                rows = [row for row, (own, _) in enumerate(documents) if own == code]
                ranked |= dict(
                    zip(rows, extractor._rank_batch([documents[row][1] for row in rows], top), strict=True)
                )
        return [ranked.get(row, []) for row in range(len(documents))]

    def _for_language(self, code: str) -> "KeyphraseExtractor | None":
        """A ranker of one language gives way to the default of another."""
        if code not in self._by_language and code in LANGUAGES and self._remake.args[0] != "tfidf":
            unbound: dict = {"ranker": None, "encoder": None} if self.ranker and self.ranker.language else {}
            self._by_language[code] = self._remake(lang=code, **unbound)
        return self._by_language.get(code)

    def _rank_batch(self, documents: list[Document], top: int) -> list[list[Keyphrase]]:
        with one_blas_thread():
            window, opening = self.method.window, self.method.opening
            encoder = self.encoder if window else None
            read = analyse_and_encode(documents, self._finder, encoder, window, opening)
            return [
                self._select(found, self.method.score(found, windows), top) if found.candidates else []
                for found, windows in read
            ]

    def _select(self, analysis: Analysis, scores: Scores, top: int) -> list[Keyphrase]:
        candidates, aliases = analysis.candidates, merged(analysis, scores) if self._merges else {}
        chosen = self._selector.select(candidates, scores, top, analysis.spelling, aliases)
        names = {candidate.key: [candidate] for candidate, _ in chosen}
        for alias, kept in aliases.items():
            names.get(candidates[kept].key, []).append(candidates[alias])
        return [
            Keyphrase(analysis.spelling(candidate), round(score, 6), places)
            for (candidate, score), places in zip(chosen, analysis.spans(list(names.values())), strict=True)
        ]


def _choose_models(
    method: str, ranker: str | Path | Ranker | None, lang: str, encoder: str | None
) -> tuple[Ranker | None, str | None]:
    """The ranker and the name of the encoder that a method needs, if it does."""
    if method not in METHODS:
        raise UsageError(f'"{method}" is no known method. Choose from {", ".join(METHODS)}.')
    if method == "fitted":
        if not isinstance(ranker, Ranker):
            ranker = load_ranker(ranker, lang)
        ranker.check(lang, encoder)
        return ranker, encoder or ranker.encoder
    if ranker is not None:
        raise UsageError(f"The method {method} takes no ranker. Leave out --ranker, or --method.")
    if method == "tfidf" and lang != "en":
        raise UsageError("tfidf knows the frequencies of English words only. Try --method multipartiterank.")
    default = DEFAULT_ENCODER if lang == "en" else MULTILINGUAL_ENCODER
    return None, (encoder or default) if method in WITH_ENCODER else None


def _listed(terms: Iterable[str]) -> list[str]:
    return [term for term in ([terms] if isinstance(terms, str) else terms) if term.strip()]


def _make_worker(make_extractor: Callable[[], KeyphraseExtractor], top: int) -> Any:
    return partial(make_extractor()._rank_mixed, top=top)


def _flattened(
    ranked: Iterable[list[list[Keyphrase]]], total: int | None, progress: Progress
) -> Iterator[list[Keyphrase]]:
    done = 0
    for batch in ranked:
        yield from batch
        progress("Ranking", done := done + len(batch), total)
    if total is None:
        progress("Ranking", done, done)
