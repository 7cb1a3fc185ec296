import pytest

from keyext.text.candidates import CandidateFinder


@pytest.fixture(scope="module")
def phrases():
    finder = CandidateFinder("en", "index-terms")

    def of(text):
        (analysis,) = finder.analyse([text])
        return set(map(analysis.spelling, analysis.candidates))

    return of


@pytest.mark.parametrize(
    ("text", "kept", "dropped"),
    [
        ("A cure for stage 4 cancer is far off.", {"stage 4 cancer"}, {"cancer", "stage"}),
        ("We run Debian 12, and write C++ on it.", {"Debian 12", "C++"}, {"Debian"}),
        ("They added the +1 button. A +1 is a vote.", {"+1", "+1 button"}, set()),
        ("We gave Maria 3 apples on March 3.", {"Maria", "apples"}, {"March 3"}),
        (
            "The quarry will close. It is flooded, a union spokeswoman said in a written statement.",
            {"quarry"},
            {"union spokeswoman", "spokeswoman", "written statement", "statement"},
        ),
        ("Audits matter.\n\n" + "The financial statement was late. " * 3, {"financial statement"}, set()),
        (
            "[![Build Status](a.svg)](b) [Chat room](c)\n\nA parser for [YAML](d) files. We love YAML.",
            {"YAML", "parser"},
            {"Build Status", "Status", "Chat room"},
        ),
        (
            "Tools\n\n"
            + "The pump moves the heat. " * 5
            + "\n\n## Testing notes\n\n|Nightly-Build| |Code-Coverage|",
            {"pump", "Tools"},
            {"Testing notes", "Nightly-Build", "Code-Coverage"},
        ),
        ("She joined the World Wildlife Fund in spring.", {"World Wildlife Fund"}, {"World Wildlife"}),
    ],
)
def test_names_stay_whole_and_furniture_goes(phrases, text, kept, dropped):
    assert kept <= phrases(text) and not dropped & phrases(text)
