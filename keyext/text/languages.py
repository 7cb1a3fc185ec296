"""What differs between languages."""

import json
from dataclasses import dataclass
from functools import cache

from hsent_core.errors import UsageError
from keyext.text.pipelines import locate

_ENDINGS = {"ing", "ment", "ness", "ful", "ion", "ist", "ant", "ent", "ance", "ence", "al", "ed", "er", "ly"}


@dataclass(frozen=True)
class Language:
    code: str
    pipeline: str
    links: str
    """The prepositions that join two nouns into one term, as in "quality of service"."""
    adjectives_follow: bool = False

    def is_word(self, word: str) -> bool:
        """Whether a lower-case string is an ordinary word, or one with a final "s"."""
        return not _dictionary(self.pipeline).isdisjoint((word, word.removesuffix("s")))


LANGUAGES = {
    language.code: language
    for language in (
        Language("en", "en_core_web_sm", "of"),
        Language("de", "de_core_news_sm", "von für"),
        Language("es", "es_core_news_md", "de del", adjectives_follow=True),
        Language("fr", "fr_core_news_md", "de d' d’ du des à", adjectives_follow=True),
        Language("it", "it_core_news_md", "di d' del della dei delle", adjectives_follow=True),
        Language("nl", "nl_core_news_md", "van"),
        Language("pt", "pt_core_news_md", "de do da dos das", adjectives_follow=True),
    )
}


def get_language(code: str) -> Language:
    """The language of a code such as `fr`, `FR` or `fr-CA`."""
    try:
        return LANGUAGES[code.lower().replace("_", "-").partition("-")[0]]
    except KeyError:
        raise UsageError(f'"{code}" is no supported language. Choose from {", ".join(LANGUAGES)}.') from None


@cache
def _dictionary(pipeline: str) -> frozenset[str]:
    """The ordinary words of a pipeline's training text, in lower case.

    Its list of strings also holds endings and acronyms in lower case. Those are short, and unlike short
    words they seldom occur capitalised.
    """
    strings = json.loads((locate(pipeline) / "vocab" / "strings.json").read_bytes())
    return frozenset(string.lower() for string in strings if string.istitle() or len(string) > 6) - _ENDINGS
