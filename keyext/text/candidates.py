"""Candidate keyphrases, found by patterns over the one-letter word kinds of `keyext.text.words`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from hsent_core.errors import UsageError
from keyext.documents import DocumentLike, Span, batches
from keyext.text.cleaning import CleanText, clean
from keyext.text.indexing import indexed, with_signed_names
from keyext.text.languages import Language, get_language
from keyext.text.names import find_names
from keyext.text.readable import readable
from keyext.text.variants import merge_spellings, separate_acronyms
from keyext.text.words import PhraseSet, Range, Tagger, Words

_NESTED = re.compile(
    r"""(?=.*[NP]) (?:R[JD])? [JNPGD]* [NPG]  # statically indeterminate system, machine learning
    | [JN]? G  # partial mixing
    | [JNP]* P C [NP]*  # Apollo 11
    | [NP]{1,2} S [JN]? N  # Moore's law
    | J? [NP] O [JNP]? [NP]  # quality of service
    """,
    re.VERBOSE,
)
_NESTED_ADJECTIVES_LAST = re.compile("J?[NP]+J*(?:O[NP]+J?)?|[NP]*PC")
_LONGEST_NESTED = 5
_LONGEST = 8  # A longer run of nouns is a table or a list without commas.
_ACRONYM = re.compile(r" \(([A-Z][A-Za-z&/-]{0,7}[A-Z])s?\)")


@dataclass(frozen=True)
class Candidate:
    """A phrase, with its occurrences in any case and inflection, in order."""

    key: str
    ranges: list[Range]

    def coincides_with(self, other: "Candidate") -> bool:
        """Whether the two overlap at every occurrence, as "yellow body" and "hazy yellow body" may."""
        pairs = zip(self.ranges, other.ranges, strict=False)
        return len(self.ranges) == len(other.ranges) and all(a[0] < b[1] and b[0] < a[1] for a, b in pairs)


@dataclass(frozen=True)
class Analysis:
    """A document's clean text, tagged words and candidates: the input of every ranking method."""

    language: Language
    source: CleanText
    words: Words
    candidates: list[Candidate]
    """In order of first occurrence."""

    def spelling(self, candidate: Candidate) -> str:
        """The commonest spelling, outside headlines if it occurs there too."""
        if len(candidate.ranges) == 1:
            return self.words.spelling(*candidate.ranges[0])
        text, cased = self.words.text, self.words.cased
        places = [slice(*self.words.characters(*r)) for r in candidate.ranges]
        plain = [place for place in places if text[place] == cased[place]] or places
        counts = Counter(text[place] for place in plain)
        return max(counts, key=lambda form: (counts[form], form.islower(), -len(form)))

    def spans(self, groups: list[list[Candidate]]) -> list[tuple[Span, ...]]:
        """Where each group of names for one thing occurs, also inside longer phrases or tagged otherwise."""
        words, candidates = self.words, list(chain(*groups))
        found = {c.key: set(c.ranges) for c in candidates}
        spellings = {c.key: {words.spelling(*r) for r in c.ranges} for c in candidates}
        for start, end in words.find(PhraseSet(found)):
            key = words.key(start, end)
            # "New" is no occurrence of "news", nor "us" of "US", though their keys are the same.
            if " " in key or words.kinds[start] in "NP" or words.spelling(start, end) in spellings[key]:
                found[key].add((start, end))
        places = (_outermost([found[c.key] for c in group]) for group in groups)
        return [tuple(self.source.span(*words.characters(*r)) for r in ranges) for ranges in places]


def _outermost(of_names: list[set[Range]]) -> list[Range]:
    """In order, and less the occurrences of one name within another's."""
    kept: list[Range] = []
    for start, end in sorted(set().union(*of_names), key=lambda found: (found[0], -found[1])):
        if not kept or end > kept[-1][1]:
            kept.append((start, end))
    return kept


def noun_phrases(words: Words, language: Language) -> Iterator[Range]:
    """The longest runs of `<NN.*|JJ>*<NN.*>`, as in HGUKE, with any adjectives that follow the noun."""
    for run in re.finditer("[JNP]+", words.kinds):
        kinds = run[0] if language.adjectives_follow else run[0].rstrip("J")
        if kinds.strip("J"):
            yield run.start(), run.start() + len(kinds)


def noun_chunks(words: Words, language: Language) -> Iterator[Range]:
    """spaCy's noun chunks, from after their last determiner, pronoun or punctuation mark."""
    for start, end in words.chunks:
        if tail := re.search("[JNPGD][JNPGDCSO&]*$", words.kinds[start:end].rstrip(",./xS")):
            yield start + tail.start(), start + tail.end()


def nested_phrases(words: Words, language: Language) -> Iterator[Range]:
    """Noun phrases and their parts, with participles, numbers, possessives, links and spelt-out acronyms."""
    names = list(find_names(words))
    inside = {at for name in names if name.whole for at in range(name.start + 1, name.end)}
    for found in chain(_by_shape(words, language), *(name.phrases(words) for name in names)):
        if inside.isdisjoint(found):
            yield found


def terms(words: Words, language: Language) -> Iterator[Range]:
    """The nested phrases, less greetings, dates and fragments."""
    return readable(words, nested_phrases(words, language), language.code)


def index_terms(words: Words, language: Language) -> Iterator[Range]:
    """The terms, less the stumps of names, a genre's boilerplate and the labels of links."""
    return indexed(words, terms(words, language), language.code)


def _by_shape(words: Words, language: Language) -> Iterator[Range]:
    shape = _NESTED_ADJECTIVES_LAST if language.adjectives_follow else _NESTED
    for first in re.finditer(f"(?=([JNPGDR][JNPGDCSO]{{0,{_LONGEST_NESTED - 1}}}))", words.kinds):
        for length in range(1, len(first[1]) + 1):
            if shape.fullmatch(first[1], 0, length):
                yield first.start(), first.start() + length
    yield from noun_phrases(words, language)
    for expansion, acronym in acronyms(words):
        yield from (expansion, acronym)


def acronyms(words: Words) -> Iterator[tuple[Range, Range]]:
    """Each expansion and acronym in the form "fault detection and isolation (FDI)"."""
    for match in _ACRONYM.finditer(words.text):
        end = int(words.offsets[:, 0].searchsorted(match.start()))
        letters = [letter.lower() for letter in match[1] if letter.isupper()]
        if end + 1 >= len(words.kinds) or words.kinds[end + 1] not in "NPJ":
            continue
        for start in range(end - 1, max(end - _LONGEST, 0) - 1, -1):
            if words.kinds[start] in ",./":
                break
            key = words.key(start, end)
            initials = iter(part[:1] for part in key.split(" "))
            spells_it = key[0] == letters[0] and all(letter in initials for letter in letters)
            if spells_it and words.kinds[start] in "JNPGD":
                yield (start, end), (end + 1, end + 2)
                break


GRAMMARS: dict[str, Callable[[Words, Language], Iterator[Range]]] = {
    "pattern": noun_phrases,
    "nested": nested_phrases,
    "terms": terms,
    "index-terms": index_terms,
    "noun-chunks": noun_chunks,
}


class CandidateFinder:
    """Tags documents in batches and lists their candidates. It needs no encoder."""

    def __init__(
        self,
        lang: str = "en",
        grammar: str = "pattern",
        *,
        phrases: Iterable[str] | None = None,
        stop_phrases: Iterable[str] = (),
        min_words: int = 1,
        max_words: int | None = None,
    ) -> None:
        if grammar not in GRAMMARS:
            raise UsageError(f'"{grammar}" is no kind of candidates. Choose from {", ".join(GRAMMARS)}.')
        self._grammar = GRAMMARS[grammar]
        self.tagger = Tagger(get_language(lang), parse=grammar == "noun-chunks")
        self._phrases = None if phrases is None else self._phrase_set(phrases)
        self._stop_phrases = self._phrase_set(stop_phrases)
        self._lengths = range(min_words, (max_words or (_LONGEST if phrases is None else 100)) + 1)

    def analyse(self, documents: Iterable[DocumentLike]) -> Iterator[Analysis]:
        for batch in batches(documents):
            yield from self.analyse_clean(
                [clean(document, self.tagger.language.is_word) for document in batch]
            )

    def analyse_clean(self, texts: list[CleanText]) -> list[Analysis]:
        return list(map(self._analysis, texts, self.tagger.tag(texts)))

    def _phrase_set(self, phrases: Iterable[str]) -> PhraseSet:
        return PhraseSet(list(map(self.tagger.key, phrases)))

    def _analysis(self, text: CleanText, words: Words) -> Analysis:
        language = self.tagger.language
        stopped = {index for found in words.find(self._stop_phrases) for index in range(*found)}
        if stopped:
            kinds = ("x" if index in stopped else kind for index, kind in enumerate(words.kinds))
            words = replace(words, kinds="".join(kinds))
        ranges: Iterator[Range]
        if self._phrases is None:
            words = separate_acronyms(merge_spellings(words, language.code), language.is_word)
            words = with_signed_names(words) if self._grammar is index_terms else words
            ranges = (r for r in self._grammar(words, language) if _is_a_term(words, *r))
        else:
            ranges = words.find(self._phrases)
        grouped: dict[str, list[Range]] = {}
        for start, end in sorted(set(ranges)):
            length = end - start if end - start == 1 else words.spelling(start, end).count(" ") + 1
            if length in self._lengths and stopped.isdisjoint(range(start, end)):
                grouped.setdefault(words.key(start, end), []).append((start, end))
        return Analysis(language, text, words, [Candidate(key, ranges) for key, ranges in grouped.items()])


def _is_a_term(words: Words, start: int, end: int) -> bool:
    """False for stray letters, initials and symbols of formulas; true for "AI" and "C#"."""
    if any(len(key) > 2 for key in words.keys[start:end]):
        return True
    spelling = words.spelling(start, end)
    is_short_name = spelling.isupper() or spelling[0] in "+#"
    return end - start == 1 and "." not in spelling and len(spelling) > (1 if is_short_name else 2)
