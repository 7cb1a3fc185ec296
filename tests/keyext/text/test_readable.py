import pytest

from keyext.text.candidates import CandidateFinder


def candidates(text, grammar, lang="en"):
    (analysis,) = CandidateFinder(lang, grammar).analyse([text])
    return {analysis.spelling(candidate) for candidate in analysis.candidates}


@pytest.mark.parametrize(
    ("text", "dropped", "kept"),
    [
        ("They offered a 6.5 percent pay rise.", "percent pay rise", "pay rise"),
        ("They sell fresh produce including apples.", "fresh produce including", "fresh produce"),
        ("We saw a plan offering the best price.", "plan offering", "plan"),
        ("The printer broke yesterday.", "yesterday", "printer"),
        ("Thanks for the invoice.", "Thanks", "invoice"),
        ("Sales rose on Monday, after Black Friday.", "Monday", "Black Friday"),
        ("It takes time to cut the response time.", "time", "response time"),
        ("She moved to New York.", "York", "New York"),
        ("He joined the Royal College of Nursing.", "Nursing", "Royal College of Nursing"),
        ("Ask Peter Wu about it. Kind regards, Maria Lopez", "Maria Lopez", "Peter Wu"),
    ],
)
def test_fragments_and_small_talk_are_no_terms(text, dropped, kept):
    assert dropped in candidates(text, "nested")
    assert candidates(text, "terms") & {dropped, kept} == {kept}


def test_part_of_a_name_that_also_stands_alone_keeps_all_its_occurrences():
    (analysis,) = CandidateFinder("en", "terms").analyse(["Barack Obama spoke. We thanked Obama."])
    assert {c.key: len(c.ranges) for c in analysis.candidates} == {"barack obama": 1, "obama": 2}


def test_two_german_nouns_side_by_side_are_two_terms():
    text = "Die Wärmepumpe entzieht der Außenluft Wärme."
    assert "Außenluft Wärme" in candidates(text, "nested", "de")
    assert candidates(text, "terms", "de") == {"Wärmepumpe", "Außenluft", "Wärme"}
