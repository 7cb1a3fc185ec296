"""Masking contact details and card numbers. A masked text keeps its length, and so its offsets."""

import re

MASK = "•"

_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64} ?(?:@|[(\[]at[)\]]) ?[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d_]{2,24}"
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b"
_NUMBER = r"(?<![\d$€£¥])(?<!\d[.,:/])\+?\(?\d(?:[ \u00a0./–-]{0,3}[()]?[ \u00a0-]?\d){6,40}"
_DETAIL = re.compile(f"(?P<certain>{_EMAIL}|{_IBAN})|{_NUMBER}")
_NO_PHONE = re.compile(
    r"""
    (?: (?: \d{4}[./-]\d\d?[./-]\d\d? | \d\d?[./-]\d\d?[./-](?:\d{4}|\d\d) )                        # Dates.
        (?![./-]?\d) [ –-]* )+ \d{0,2}
    | (?:(?:19|20)\d\d [ /–-]*)+                                                                    # Years.
    | [1-9]\d{0,2} (?:[. ]000)+ | (?: \d{1,3} (?:\.\d\d?)? (?:\ ?[/–-]\ ?|$) ){2}                   # Amounts.
    | (?: \d (?:\.\d)? (?:/\d\d?)? (?:[ –-]+|$) ){2,6}                                              # Scores.
    """,
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(r"\d{7,12}|\d+\.\d+")


def masked(text: str) -> str:
    """Any run of seven digits or more that is no date or amount counts as a phone or a card."""
    return _DETAIL.sub(_mask, text)


def masked_cell(cell: str) -> str:
    """In a column of its own, a plain number is more likely a product's or a review's id, and stays."""
    return _DETAIL.sub(lambda found: found[0] if _is_id(found, cell) else _mask(found), cell)


def _is_id(found: re.Match[str], cell: str) -> bool:
    is_in_a_code = cell[: found.start()].rstrip("-_#")[-1:].isalpha()
    return not found["certain"] and bool(is_in_a_code or _PLAIN_NUMBER.fullmatch(found[0]))


def _mask(found: re.Match[str]) -> str:
    return found[0] if not found["certain"] and _NO_PHONE.fullmatch(found[0]) else MASK * len(found[0])
