import pytest

from keyext import Document, Span
from keyext.text.casing import recase
from keyext.text.cleaning import PIECE, clean, pieces, unwrap

LONG_LINE = "The committee spent most of its second meeting on the supply"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{LONG_LINE}\nchain.", f"{LONG_LINE} chain."),
        (f"{LONG_LINE} \r\n\tchain.", f"{LONG_LINE} chain."),
        ("One.\r\n\r\nTwo.", "One.\nTwo."),
        ("apples\nolive oil\npears", "apples\nolive oil\npears"),
        ("a\u00a0b   c\td", "a b c  d"),
        ("See https://a.org/b?c=d now", "See  now"),
        ("nets [1, 2] work (Lee et al., 2003; Wu, 2010) well", "nets  work  well"),
        ("as Smith et al. (2019) show in Figure 3.", "as  show in  ."),
        ("a **bold** [link](http://x.y/z) `code` snake_case", "a  bold  [link  code  snake_case"),
        ("One.\n\n```\nx = 1\n```\n\nTwo.", "One.\nTwo."),
        ("One.\n\n  >>> import os\n\nTwo.", "One.\nTwo."),
        ("a \x1b[32mgreen\x1b[0m b\0c", "a  green  b  c"),
        ("---\ntitle: x\n---\n\nOne.", "One."),
        (
            "a [b]bold[/b] [quote=Bob]word[/quote] [td]cell[/td] [*]item [sic]",
            "a  bold  word  cell  item [sic]",
        ),
        ("a <!-- note --> <style>p{color:red}</style> <o:p>b</o:p> <BR> c", "a  b  c"),
        (
            "a {{cite web|x=y}} [[Paris (city)|Paris]] :thumbsup: ~~b~~ at 10:30:15",
            "a  Paris]]  b  at 10:30:15",
        ),
        (r"a \textbf{net} \cite{lee20} -LRB- b", "a  net}  b"),
        ("a <br> b &amp; c \ud83d d " + "x" * 100, "a  b & c  d"),
    ],
)
def test_debris_and_white_space(text, expected):
    assert clean(Document(text)).text == expected


@pytest.mark.parametrize(
    ("text", "has_title"),
    [
        ("Heat pumps\n\nThey move heat.", True),
        ("# Heat pumps\nThey move heat from one place to another.", True),
        ("\r\nWhy Heat Pumps Work?\r\nThey move heat.", True),
        ("Heat pumps move heat.\n\nThey are efficient.", False),
        (f"{LONG_LINE}\nchain of the company.", False),
        (f"{LONG_LINE} of\nGermany, and then went home to think about it for a very long time.", False),
        ("Only one line", False),
    ],
)
def test_a_first_line_is_a_title_only_if_it_looks_like_one(text, has_title):
    assert clean(Document(text)).has_title is has_title


def test_spans_point_into_their_own_field():
    cleaned = clean(Document("  so [3]   heat pumps", title=" On\n heat"))
    assert cleaned.text == "On heat\nso  heat pumps"
    assert cleaned.span(3, 7) == Span("title", 5, 9)
    assert cleaned.span(12, 22) == Span("text", 11, 21)


def test_unwrapping_keeps_offsets_and_paragraphs():
    assert unwrap(f"Title\n{LONG_LINE}\r\nchain.\n\nEnd\n") == f"Title\n{LONG_LINE}  chain.\n\nEnd\n"


def test_pieces_cover_the_text_and_end_with_sentences():
    text = "A sentence of some words. " * 2000
    cut = list(pieces(text))
    assert "".join(piece for _, piece in cut) == text
    assert all(text.startswith(p, start) and len(p) <= PIECE and p.endswith(". ") for start, p in cut)


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Storm Hits Florida", "It hit Florida.", "storm hits Florida\nIt hit Florida."),
        ("NASA SAVES FLORIDA", "So NASA left Florida.", "NASA saves Florida\nSo NASA left Florida."),
        (None, "It comes WITHOUT ANY IMPLIED WARRANTY here.", "It comes without any implied warranty here."),
        (None, "We use XML, HTML, CSS, SQL daily.", "We use XML, HTML, CSS, SQL daily."),
        (None, "A GREAT game, a great UNESCO site.", "A great game, a great UNESCO site."),
    ],
)
def test_meaningless_capitals_are_undone(title, text, expected):
    assert recase(clean(Document(text, title))) == expected
