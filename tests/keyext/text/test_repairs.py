import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyext.text.languages import get_language
from keyext.text.repairs import repair, substitute


def repaired(text):
    return repair(text, get_language("en").is_word)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a ship-\nment of photosyn-\r\n  thesis", "a shipment of photosynthesis"),
        ("hydro\u00ad\nelectric sewage treat- ment", "hydroelectric sewage treatment"),
        ("well-\nknown state-of-the-\nart", "well-known state-of-the-art"),
        ("COVID-\n19 and Anglo-\nSaxon", "COVID-19 and Anglo-Saxon"),
        ("a light-\nbox, the lightbox", "a lightbox, the lightbox"),
        ("co-\noperate, or co-operate", "co-operate, or co-operate"),
        ("caf&eacute; &amp;amp; i&amp;#39;m &#x41; &&#35;41;", "café & i'm A )"),
        ("didn\u00a0't, isn’ t, can´t, won`t, don t, WASN ' T", "didn't, isn’t, can't, won't, don't, WASN'T"),
        ("the chef' s, they 've, O 'Brien, l ' eau", "the chef's, they've, O'Brien, l'eau"),
        (r"good\nbad\r\nA \"caf\u00e9\"\tB\\nC", 'good\nbad\r\nA "café"\tB\nC'),
    ],
)
def test_repairs(text, expected):
    assert repaired(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "pre-\nand post-war",
        "good- but dear, a - b",
        "R&D; x &nosuch; y",
        "the 's' key, an 't test', the players' seats, an t shirt, he said 'more'",
        r"C:\new\table\file",
        r"$\alpha \times \nu$",
    ],
)
def test_what_only_looks_broken_stays(text):
    assert repaired(text) == text


@given(st.text("abxy", max_size=30))
def test_every_character_leads_back_to_its_source(text):
    changes = {"ab": "", "b": "LLL", "aa": "S"}
    new, edits = substitute(re.compile("ab|b|aa"), lambda match: changes[match[0]], text)
    sources = [text[slice(*edits.original(at, at + 1))] for at in range(len(new))]
    assert sources == [{"L": "b", "S": "aa"}.get(character, character) for character in new]
