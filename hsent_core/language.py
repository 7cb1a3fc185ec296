"""Telling which language each text is in."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

AUTO = "auto"
_CHARACTERS_READ = 1500
_WORDS = 5  # With fewer, the detector mistakes a language for its neighbours,
_WORDS_OF_A_STRANGER = 9  # and with fewer than this, for one of the many that we lack.
_COMMON = 0.1
_LETTERS = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\0-\u024f\u1e00-\u1eff]")


def languages_of(texts: Sequence[str], known: Collection[str], usual: str = "en") -> list[str]:
    """A code such as `de` for each text, not always one of `known`.

    A text too short to tell follows the others: it is in their commonest known language, or in the one that
    it resembles if many of them are. `usual` stands in where no text tells.
    """
    guesses = [_guess(text, known) for text in texts]
    counts = Counter(code for code, sure in guesses if sure)
    if not counts and len(texts) > 1:  # Many short texts tell together.
        counts = Counter(code for code, sure in [_guess(" ".join(dict.fromkeys(texts)), ())] if sure)
    common = {code for code, count in counts.items() if count >= _COMMON * counts.total()}
    commonest = next(
        (code for code, _ in counts.most_common() if code in known or counts[code] > len(texts) / 2), usual
    )
    return [code if sure or code in common else commonest for code, sure in guesses]


def _guess(text: str, known: Collection[str]) -> tuple[str, bool]:
    """The likeliest language, or "", and whether the text alone settles it."""
    import pycld2

    words = _LETTERS.findall(text[:_CHARACTERS_READ])  # The detector refuses control characters.
    letters = " ".join(words)
    other_script = 2 * len(_NOT_LATIN.findall(letters)) > len(letters)
    reliable, _, ((_, code, share, _), *_) = pycld2.detect(letters, isPlainText=True, bestEffort=other_script)
    code = code.partition("-")[0]
    if other_script:
        return ("un" if code in known else code), True
    if not reliable or share < 50 or code == "un":
        return "", False
    return code, len(set(words)) >= (_WORDS if code in known else _WORDS_OF_A_STRANGER)
