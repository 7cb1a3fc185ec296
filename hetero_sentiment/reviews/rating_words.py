"""Scales of words, such as a survey's, worst first."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

_TWO_WAY = (
    "false,true",
    "no,yes",
    "n,y",
    "not recommended,recommended",
    "thumbs down,thumbs up",
    "dislike,like",
    "non,oui",
    "nein,ja",
    "nee,ja",
    "no,si",
    "nao,sim",
    "non recommande,recommande",
    "nicht empfohlen,empfohlen",
    "no recomendado,recomendado",
    "nao recomendado,recomendado",
    "non consigliato,consigliato",
    "niet aanbevolen,aanbevolen",
    "would not recommend,would recommend",
)
_GRADED = (
    "negative,neutral,positive",
    "very negative,negative,neutral,positive,very positive",
    "poor,fair,good,very good,excellent",
    "terrible,poor,average,very good,excellent",
    "very poor,poor,fair,good,very good",
    *(
        f"{worst},{bad},{middle},good,{best}"
        for worst, bad in (
            ("very poor", "poor"),
            ("terrible", "poor"),
            ("very bad", "bad"),
            ("terrible", "bad"),
        )
        for middle in ("fair", "average", "neutral", "okay", "ok")
        for best in ("excellent", "very good", "great")
    ),
)
_POLES = (
    "dissatisfied,satisfied",
    "unsatisfied,satisfied",
    "disagree,agree",
    "unlikely,likely",
    "unhappy,happy",
)


def word_key(cell: str) -> str:
    """`VERY_GOOD` and `Very good` are one answer, whatever its accents, and so is every "neither"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", cell.casefold()))
    key = " ".join(re.sub(r"[_-](?=[^\W\d])", " ", plain).split())
    return "neutral" if re.fullmatch(r"neither \w+ n?or \w+", key) else key


def known_order(cells: Collection[str]) -> tuple[str, ...]:
    """The first known scale with the most of `cells` on it; empty unless that is over half of them."""
    keys = set(map(word_key, cells))
    best = max(_scales(), key=lambda scale: len(keys.intersection(scale)))
    return best if 2 * len(keys.intersection(best)) > len(keys) else ()


def word_values(order: Sequence[str]) -> dict[str, int]:
    """No and yes are 0 and 1. Any other scale counts from 1."""
    keys = list(map(word_key, order))
    return {key: value for value, key in enumerate(keys, 0 if ",".join(keys) in _TWO_WAY else 1)}


def _scales() -> Iterator[tuple[str, ...]]:
    yield from (tuple(scale.split(",")) for scale in (*_TWO_WAY, *_GRADED))
    for bad, good in (poles.split(",") for poles in _POLES):
        for strong in ("very ", "strongly ", "extremely ", "completely "):
            for steps in (
                [strong, ""],
                [strong, "somewhat "],
                [strong, "", "somewhat "],
                [strong, "", "slightly "],
            ):
                yield (*(step + bad for step in steps), "neutral", *(step + good for step in reversed(steps)))
