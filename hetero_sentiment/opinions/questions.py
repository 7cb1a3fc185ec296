"""What a text is the answer to. "Parking" is a complaint under "Cons", and praise under "Pros"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from hetero_sentiment.opinions.segments import sentence_spans

Question = Literal["pros", "cons", "improve"]

PROMPTS: dict[Question | None, str] = {
    None: "",
    "pros": "Pros: ",
    "cons": "Cons: ",
    "improve": "To improve: ",
}
"""What the encoder reads before an answer. Taggers are trained on these."""

_LABELS: dict[Question | None, str] = {
    "cons": "cons?|dislikes?|disliked|negatives?|minuse?s?|downsides?|drawbacks?|disadvantages?|weaknesses"
    "|(?:the )?bad|nachteile|contras?|negativ[oe]?s?|inconvénients?|points? (?:faible|négatif)s?|desventajas"
    "|desvantagens|nadelen|minpunten",
    "pros": "pr[oó]s?|likes?|liked|positives?|pluse?s?|upsides?|advantages?|strengths|(?:the )?good|vorteile"
    "|positiv[oe]?s?|avantages?|points? (?:fort|positif)s?|ventajas|vantagens|voordelen|pluspunten",
    "improve": "suggestions?|improvements?|to improve|advice to management",
    None: "overall|summary|verdict|conclusion|bottom line|fazit|update|edit",
}
_LABEL = re.compile(  # A dash or a line break will do after a plural: "Pros - cheap", but not "Good - cheap".
    r"(?:^|(?<=[\n.!?;,]))[\s*#]*+(?:"
    + "|".join(f"(?P<{kind or 'other'}>{names})" for kind, names in _LABELS.items())
    + r")\** ?(?::(?![)(])|(?:(?<=s)|(?<=s ))(?:[-–] |\r?\n))[\s*]*"
    r"|(?<= )(?:(?P<cons2>cons)|(?P<pros2>pros)):\s*",
    re.IGNORECASE,
)
# Over a header's words, in lower case and without accents.
_ASKS: dict[Question, str] = {
    "improve": r"improve\w*|(do|done|be|been|doing|made|make)( \w+){0,4} (better|differently)"
    r"|(should|could|would|can|to)( \w+){0,2} (change|add|fix)|suggestions?|advice|missing|wish"
    r"|verbesser\w*|besser|amelior\w*|mieux|mejorar|melhorar|verbeter\w*|beter|sugerencias|sugestoes",
    "cons": r"dislik\w*|(not|t|didnt|dont)( you)? (like|enjoy)\w*|(like|enjoy)\w*( the)? least"
    r"|least (useful|favou?rite|helpful)|worst|wrong|frustrat\w*|annoy\w*"
    r"|disappoint\w*|complaints?|dissatisf\w*|negative|cons"
    r"|nicht gefallen|deplu|pas (aime|plu)|no (te|le) gusto|nao gostou",
    "pros": r"(what|which|things?)( \w+){0,5} (like|love|enjoy|appreciate|value)d?(?! to)|liked"
    r"|best (thing|part)|(went|do|did|doing|done|works?) well|favou?rite|highlights?|positive|pros"
    r"|gefallen|aime|gusto|gostou",
}
_NOTICE_TEXTS, _NOTICE_WORDS = 5, 3


def question_of(header: str) -> Question | None:
    """What a header asks for. One that asks for good and bad alike, or for any comment, leaves it open."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:300]).casefold()
    words = " ".join(re.findall(r"[^\W_]+", parted))
    for kind, names in _LABELS.items():
        if re.fullmatch(rf"(\w+ )?({names})( text)?", words):
            return kind
    if re.search(
        r"\b(comments?|feedback|thoughts)\b.* (or|and) |\b(or|and) (\w+ )?(comments?|feedback)\b", words
    ):
        return None
    words, asked = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode(), []
    for kind, pattern in _ASKS.items():
        words, count = re.subn(rf"\b({pattern})\b", "", words)  # So that "not like" is no "like" as well.
        asked += [kind] if count else []
    return asked[0] if asked and ("pros" not in asked or len(asked) == 1) else None


def sections(text: str, question: Question | None) -> Iterator[tuple[int, int, Question | None]]:
    """The stretches between labels such as "Cons:", without the labels, each with its question."""
    start = 0
    for label in _LABEL.finditer(text):
        yield start, label.start(), question
        start, name = label.end(), (label.lastgroup or "").removesuffix("2")
        question = next((kind for kind in PROMPTS if kind == name), None)
    yield start, len(text), question


def find_notice(texts: Sequence[str]) -> str:
    """A sentence that opens most of these texts, however they go on, as a shop's disclosure does; or ""."""
    parts = [
        (text[: spans[0][1]], text[spans[0][1] :])
        for text in texts
        if len(spans := sentence_spans(text[:400])) > 1
    ]
    counts = Counter(opening for opening, _ in set(parts))
    for opening, count in counts.most_common(1):
        if (
            count >= max(_NOTICE_TEXTS, len(set(filter(None, texts))) / 2)
            and len(opening.split()) >= _NOTICE_WORDS
        ):
            return opening
    return ""
