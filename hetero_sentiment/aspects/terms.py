"""The nouns and pairs of nouns that could name an aspect, from keyext's candidates."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hetero_sentiment.aspects.vocabulary import tokens
from keyext.text.candidates import Analysis

_FILLER = frozenset(
    """
    thing stuff bit lot ton load plenty couple bunch amount number kind sort type way part piece side
    hint touch note trace tad dash whiff level degree deal rest half whole end start beginning pair
    aspect element factor form addition version mix combination presence background base layer choice
    time day night week weekend month year hour minute min moment today morning evening period session
    people person guy folk friend family wife husband son daughter sister brother kid man woman fan user
    group boy girl system
    one other fact reason point idea case sense matter question answer example opinion thought mind word
    problem issue complaint trouble difference change result need use job work chance try go shot look
    experience feeling impression expectation surprise purpose situation potential effort hope name
    pleasure treat goodness winner favorite mess crap garbage waste disappointment flaw mistake concern
    fun interest gripe pain junk joy enjoyment core good
    review reviewer rating star score comment product item purchase buy unit thank edit update pro con
    place home world life top bottom middle front back line area course order term spot step plus
    """.split()  # noqa: SIM905
)
"""English nouns that name no part or quality of anything, whatever is reviewed."""

_MAX_TERMS = 400
_MIN_USERS, _MIN_SHARE_OF_REVIEWS = 3, 0.002
# The rest are shares of a term's uses.
_MIN_AS_NOUN = 0.55  # Mentions are later found without a tagger, so "play" and "light" would mislead.
_MAX_GRADED = 0.02  # "very fruity": the tagger takes an adjective in a terse list for a noun.
_MIN_DESCRIBED = 0.1
_MAX_POINTED_AT, _MAX_OWNED, _SELDOM = 0.12, 0.25, 0.05
_MAX_VERDICTS = 0.2
_MAX_CAPITALISED = 0.45  # Within a sentence. More, and it is a brand, a title or a month.
_MIN_BOND = 0.3  # A pair must make up this much of its rarer word's uses.

_GRADES = {"very", "too", "so", "quite", "really", "slightly", "pretty", "fairly"}
_IS_A = re.compile(r"\b(is|was|s|be|such|what|just|quite|still) (an?|another)$")
_SPELLING = re.compile(r"[^\W\d_]{2,24}( [^\W\d_]{2,24})?")
_ADJECTIVE_BEFORE = re.compile(r"[JD][NP]?$")
_ADJECTIVE_AFTER = re.compile(r"VR*[VD]?R*J")


@dataclass
class Term:
    """A noun or a pair of nouns, in the singular and the plural."""

    spellings: Counter[str] = field(default_factory=Counter)
    reviews: set[int] = field(default_factory=set)
    before: Counter[str] = field(default_factory=Counter)  # The word before its noun phrase.
    described: int = 0  # "a sharp screen", "the screen is sharp"
    verdicts: int = 0  # "it is a classic"
    capitalised: Counter[bool] = field(default_factory=Counter)  # Where a word comes before it.

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def uses(self) -> int:
        return self.spellings.total()

    def share_after(self, *words: str) -> float:
        return sum(self.before[word] for word in words) / self.uses


@dataclass
class _Usage:
    """How often each word is written, is a noun, and follows the likes of "very"."""

    written: Counter[str] = field(default_factory=Counter)
    as_noun: Counter[str] = field(default_factory=Counter)
    graded: Counter[str] = field(default_factory=Counter)

    def add(self, words: list[str], kinds: str) -> None:
        self.written.update(words)
        self.as_noun.update(word for word, kind in zip(words, kinds, strict=True) if kind in "NP")
        self.graded.update(word for before, word in pairwise(words) if before in _GRADES)

    def is_noun(self, word: str) -> bool:
        written = self.written[word]
        return self.as_noun[word] >= _MIN_AS_NOUN * written and self.graded[word] <= 1 + _MAX_GRADED * written

    def is_name(self, term: Term) -> bool:
        if " " in term.name:
            return term.uses >= _MIN_BOND * min(self.written[word] for word in term.name.split())
        return self.is_noun(term.name) and not is_filler(term.name)


def find_terms(analyses: Iterable[Analysis], users: Sequence[str]) -> dict[str, Term]:
    """The terms that several users describe, by keyext's key, commonest first."""
    terms, usage = _count(analyses)
    kept = {key: term for key, term in terms.items() if _is_reviewed(term, users) and usage.is_name(term)}
    for key, term in list(kept.items()):
        if " " not in term.name:
            term.spellings = Counter({word: n for word, n in term.spellings.items() if usage.is_noun(word)})
        elif (head := key.split()[-1]) != key and head in kept and 2 * term.uses > kept[head].uses:
            del kept[head]  # "service" is only half of "customer service".
    return dict(sorted(kept.items(), key=lambda item: -len(item[1].reviews))[:_MAX_TERMS])


def is_filler(word: str) -> bool:
    return word in _FILLER or word.removesuffix("s") in _FILLER


def _count(analyses: Iterable[Analysis]) -> tuple[dict[str, Term], _Usage]:
    """The last word, and the last two, of every noun phrase."""
    terms: dict[str, Term] = defaultdict(Term)
    usage = _Usage()
    for review, analysis in enumerate(analyses):
        words, kinds = analysis.words, analysis.words.kinds
        spelt = [" ".join(tokens(words.spelling(at, at + 1))) for at in range(len(kinds))]
        usage.add(spelt, kinds)
        for first, end in (found for candidate in analysis.candidates for found in candidate.ranges):
            for start in range(max(first, end - 2), end):
                spelling = " ".join(spelt[start:end])
                if kinds[start] in "NP" and _SPELLING.fullmatch(spelling):
                    term = terms[words.key(start, end)]
                    term.spellings[spelling] += 1
                    term.reviews.add(review)
                    term.before[spelt[first - 1] if first else ""] += 1
                    term.described += bool(
                        _ADJECTIVE_BEFORE.search(kinds, first, start) or _ADJECTIVE_AFTER.match(kinds, end)
                    )
                    term.verdicts += bool(_IS_A.search(" ".join(spelt[max(0, first - 2) : first])))
                    if start and spelt[start - 1].isalpha():
                        term.capitalised[words.cased[slice(*words.characters(start, end))].istitle()] += 1
    return terms, usage


def _is_reviewed(term: Term, users: Sequence[str]) -> bool:
    return (
        len(term.reviews) >= _MIN_SHARE_OF_REVIEWS * len(users)
        and len({users[review] or review for review in term.reviews}) >= _MIN_USERS
        and term.described >= _MIN_DESCRIBED * term.uses
        and term.verdicts <= _MAX_VERDICTS * term.uses  # What the product is, and not what it has.
        and term.capitalised[True] <= max(1, _MAX_CAPITALISED * term.capitalised.total())
        and term.share_after("this", "these") <= _MAX_POINTED_AT  # The product itself, and no aspect of it.
        and term.share_after("my", "our", "your") <= _MAX_OWNED  # The reviewer's, and not the product's.
        and term.share_after("my", "our") <= max(_SELDOM, term.share_after("the", "its"))
    )
