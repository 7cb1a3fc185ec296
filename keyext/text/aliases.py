"""Two ways of naming one thing: an acronym and its long form, or a full name and its bare head."""

import numpy as np
from numpy.typing import NDArray

from keyext.text.candidates import Analysis, Candidate, acronyms
from keyext.text.words import Words

_COMPARED = 60  # Of the best candidates.


def merged(analysis: Analysis, scores: NDArray[np.float64]) -> dict[int, int]:
    """For each candidate that is an alias, by its index, the one that stands for it."""
    words, candidates = analysis.words, analysis.candidates
    best = np.argsort(-scores, kind="stable")[:_COMPARED].tolist()
    spelt = {at: analysis.spelling(candidates[at]) for at in best}
    in_capitals = {candidates[at].key.lower(): at for at in best if _has_acronym(spelt[at])}
    defined = {words.key(*long): words.key(*short) for long, short in acronyms(words)} if in_capitals else {}
    found: dict[int, int] = {}
    for long in best if in_capitals else ():
        for key in _shortened(candidates[long].key, defined):
            if (short := in_capitals.get(key, long)) != long and short not in found and long not in found:
                found |= {long: short} if scores[short] > scores[long] else {short: long}
    names = [at for at in best if _is_name(analysis, candidates[at], spelt[at])]
    for head in (at for at in names if at not in found and " " not in spelt[at]):
        key = candidates[head].key
        fuller = [
            at for at in names if candidates[at].key.endswith(f" {key}") or _is_version(candidates[at], key)
        ]
        introduced = [at for at in fuller if _introduces(words, candidates[at], candidates[head])]
        for full in introduced[:1]:
            rivals = (candidates[at].key for at in fuller if 2 * scores[at] > scores[full])
            if found.get(full) != head and all(_are_nested(rival, candidates[full].key) for rival in rivals):
                found[head] = full
    return {
        alias: found.get(kept, kept) for alias, kept in found.items() if found.get(kept, kept) not in found
    }


def _has_acronym(spelling: str) -> bool:
    return any(len(word) > 1 and word.removesuffix("s").isupper() for word in spelling.split())


def _shortened(key: str, defined: dict[str, str]) -> set[str]:
    """The key with each run of its words as their initials, or as the acronym that the text gives them."""
    parts, found = key.split(" "), set()
    for start in range(len(parts) - 1):
        for end in range(start + 2, len(parts) + 1):
            run = parts[start:end]
            forms = {"".join(word[:1] for word in run if word not in ("of", "and", "for", "'s"))}
            forms.add(defined.get(" ".join(run), "").lower())
            found |= {" ".join([*parts[:start], form, *parts[end:]]) for form in forms if len(form) > 1}
    return found


def _is_name(analysis: Analysis, candidate: Candidate, spelling: str) -> bool:
    """By its capitals and its tag, since the first word of a sentence and German nouns have capitals too."""
    is_tagged = any("P" in analysis.words.kinds[start:end] for start, end in candidate.ranges)
    return is_tagged and not any(word.islower() and len(word) > 3 for word in spelling.split())


def _is_version(candidate: Candidate, name: str) -> bool:
    return candidate.key.startswith(f"{name} ") and candidate.key[len(name) + 1].isdigit()


def _introduces(words: Words, name: Candidate, head: Candidate) -> bool:
    """A text gives a name in full before it cuts it short. "Europe" before "Eastern Europe" is another."""
    alone = [start for start, _ in head.ranges if not any(a <= start < b for a, b in name.ranges)]
    return all(start > name.ranges[0][0] or start < words.highlight < len(words.keys) / 4 for start in alone)


def _are_nested(first: str, second: str) -> bool:
    return first in second or second in first
