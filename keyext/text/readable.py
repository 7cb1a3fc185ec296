"""Telling the noun phrases that a reader would take for terms from fragments and small talk."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

from keyext.text.words import Range, Words


@dataclass(frozen=True)
class _WordLists:
    never: frozenset[str]
    """Greetings and words like "yesterday". No term begins or ends with one."""
    dates: frozenset[str]
    """Days and months. One may end a name, as in "Black Friday"."""
    vague: frozenset[str]
    """Words that say nothing alone, though "response time" does."""
    units: frozenset[str]
    """After a number these belong to it: "5 percent | pay rise"."""


_NEVER = {
    "en": "hi hello hey dear thanks thank thx cheers regards sincerely greetings goodbye bye please sorry "
    "yesterday today tomorrow tonight ok okay yes fyi asap btw pm p.m. a.m. including excluding regarding "
    "concerning according using having being considering involving containing",
    "fr": "bonjour bonsoir salut merci cordialement cher chère madame monsieur hier aujourd'hui demain",
    "es": "hola gracias saludos atentamente estimado estimada ayer hoy",
    "pt": "olá obrigado obrigada cumprimentos atenciosamente prezado prezada ontem hoje amanhã",
    "it": "ciao buongiorno buonasera grazie saluti gentile ieri oggi domani",
    "de": "hallo danke grüße grüßen geehrte geehrter gestern heute",
    "nl": "hallo hoi bedankt groet groeten geachte gisteren vandaag",
}
_DATES = {
    "en": "monday tuesday wednesday thursday friday saturday sunday january february march april may june "
    "july august september october november december jan. feb. aug. sept. oct. nov. dec.",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin juillet "
    "août septembre octobre novembre décembre",
    "es": "lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo junio julio "
    "agosto septiembre octubre noviembre diciembre",
    "pt": "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo janeiro fevereiro "
    "março abril maio junho julho agosto setembro outubro novembro dezembro",
    "it": "lunedì martedì mercoledì giovedì venerdì sabato domenica gennaio febbraio marzo aprile maggio "
    "giugno luglio agosto settembre ottobre novembre dicembre",
    "de": "montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz april mai juni "
    "juli august september oktober november dezember",
    "nl": "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag januari februari maart april mei juni "
    "juli augustus september oktober november december",
}
_ENGLISH_VAGUE = (
    "thing stuff lot bit kind sort way couple guy folk sir madam good best great morning afternoon evening "
    "night day week weekend month year hour minute moment time wish advance end rest following example "
    "excellent overall third everyone subject team"
)
_ENGLISH_UNITS = (
    "percent cent pct hundred thousand million billion trillion dollar euro pound mile kilometre kilometer "
    "metre meter foot feet inch acre ton tonne litre liter gallon degree second minute hour day week month "
    "year km cm mm kg g mg ml kb mb gb tb ms kw mw kwh mph tablespoon teaspoon tbsp tsp cup ounce oz lb"
)
_NAME = re.compile("(?<!P)(?:P{1,2}OP{1,2}|PP)(?!P)")  # A longer run has titles, or is several names.
_NUMBER = re.compile(r".*\d.*|a|one|two|three|four|five|six|seven|eight|nine|ten|twelve|.*ty|per|.*illion")


def readable(words: Words, ranges: Iterable[Range], lang: str) -> Iterator[Range]:
    """Those of `ranges` that are no small talk, dates or pieces of something else, and names with "of"."""
    lists = _word_lists(lang)
    lower = [words.text[start:end].lower() for start, end in words.offsets.tolist()]
    empty = [word in lists.dates or word.removesuffix("s") in lists.vague for word in lower]
    no_start, no_end = set(_bad_starts(words, lower, lists)), set(_bad_ends(words, lower, lists))
    names = [
        name.span()
        for name in _NAME.finditer(words.kinds)
        if all(
            words.kinds[at] == "O" or (_is_name(words, at) and at not in no_start)
            for at in range(*name.span())
        )
    ]
    in_name = {at for start, end in names for at in range(start + 1, end)}
    parts: dict[str, list[Range]] = defaultdict(list)
    whole = set()
    for start, end in chain(ranges, names):
        if start in no_start or end - 1 in no_end or all(empty[start:end]):
            continue
        if lang == "de" and "NN" in words.kinds[start:end]:  # A compound would be written as one word.
            continue
        if start in in_name or end in in_name:
            parts[words.key(start, end)].append((start, end))
        else:
            whole.add(words.key(start, end))
            yield start, end
    # Part of a name counts only if it also stands alone: "Obama" may, but not the "York" of "New York".
    yield from (place for key, places in parts.items() if key in whole for place in places)


def is_date(word: str, lang: str) -> bool:
    return word.lower() in _word_lists(lang).dates


def _bad_starts(words: Words, lower: list[str], lists: _WordLists) -> Iterator[int]:
    for at, word in enumerate(lower):
        is_unit = at and word.removesuffix("s") in lists.units and _NUMBER.fullmatch(lower[at - 1])
        if is_unit or word in lists.never or word in lists.dates:
            yield at
    signature = re.search(r"(?<=[,/])P{1,3}\Z", words.kinds)  # "Kind regards, | Maria Lopez"
    if signature and not lists.never.isdisjoint(lower[max(0, signature.start() - 5) : signature.start()]):
        yield from range(*signature.span())


def _bad_ends(words: Words, lower: list[str], lists: _WordLists) -> Iterator[int]:
    for at, word in enumerate(lower):
        if word in lists.never or (word in lists.dates and not _is_name(words, at - 1)):
            yield at
    # A word in -ing is a verb before an object ("a plan offering the") or after a plural ("screws missing").
    for verb in re.finditer("G", words.kinds):
        at = verb.start()
        after_plural = at and words.kinds[at - 1] == "N" and lower[at - 1] == f"{words.keys[at - 1]}s"
        if after_plural or words.kinds[at + 1 : at + 2] == "T":
            yield at


def _is_name(words: Words, index: int) -> bool:
    return index >= 0 and words.kinds[index] == "P" and words.spelling(index, index + 1).istitle()


@cache
def _word_lists(lang: str) -> _WordLists:
    english = (_ENGLISH_VAGUE, _ENGLISH_UNITS) if lang == "en" else ("", "")
    return _WordLists(*(frozenset(text.split()) for text in (_NEVER[lang], _DATES[lang], *english)))
