import pandas as pd
import pytest

from hetero_sentiment import insights
from hetero_sentiment.analysis.themes.discovery import shuffled

SAID = [
    *("The staff were friendly.", "The employees were helpful."),
    *("The price is too high.", "It costs too much."),
    *("The screen is dim.", "The display is bright."),
    *("We waited an hour.", "Still waiting after two hours."),
    "I love this shop.",
]
LEAKS = [
    *(
        "The kettle leaks.",
        "Water drips from the base.",
        "It leaks all over the counter.",
        "Leaks from the lid.",
    ),
    *("There is a puddle under the kettle.", "This kettle is leaking.", "Water seeps out of the seam."),
    *(
        "It started to leak in a week.",
        "The spout drips.",
        "Water leaks from the handle.",
        "It drips everywhere.",
    ),
    *("The kettle leaks when it boils.", "Leaking from the bottom.", "The base leaks water."),
]
KETTLES = [*LEAKS, *["I love this kettle.", "Great kettle.", "The kettle is too loud.", "Too expensive."] * 3]


@pytest.fixture
def coded(tmp_path):
    def run(codebook, texts):
        (tmp_path / "t.toml").write_text(codebook)
        return insights(pd.DataFrame({"text": texts}), themes=tmp_path / "t.toml")

    return run


def themes_of(found):
    return found.mentions.drop_duplicates("row")["theme"].tolist()


def test_synonyms_share_a_theme_whatever_the_order_of_the_rows():
    found = themes_of(insights(pd.DataFrame({"text": SAID * 6})))[:9]
    assert found[0:8:2] == found[1:8:2] and len(set(found)) == 5 and found[-1] == "Overall"
    assert themes_of(insights(pd.DataFrame({"text": SAID[::-1] * 6})))[:9] == found[::-1]


def test_a_review_of_several_subjects_keeps_them_apart():
    found = insights(
        pd.DataFrame({"text": ["The staff and the screen are great, but the price is too high.", *SAID * 4]})
    )
    alone = found.mentions.groupby("row")["theme"].first()
    assert found.mentions.query("row == 1")["theme"].tolist() == alone[[2, 6, 4]].tolist()


def test_a_complaint_goes_to_its_fault_and_not_to_the_product():
    found = insights(pd.DataFrame({"text": KETTLES}))
    assert found.themes["theme"][0].startswith("Leak") and found.themes["negative"][0] >= len(LEAKS) - 1
    assert "leak" in found.issues["issue"][0].lower() and "Kettle" not in set(found.themes["theme"])


def test_a_person_or_a_brand_is_no_theme():
    texts = [
        f"I found that {name} was {word}."
        for name in ("Marco", "Zentrix")
        for word in ("rude", "slow", "unhelpful")
    ]
    assert not {"Marco", "Zentrix"} & set(insights(pd.DataFrame({"text": texts * 3})).themes["theme"])


def test_an_example_wins_then_a_term_then_the_meaning(coded):
    codebook = """
        themes.Waiting = {terms = ["wait", "delay"], examples = ["we waited an hour"]}
        themes.Food = {terms = ["food", "soup"]}
        themes.Dishes = {examples = ["The soup came in a cracked bowl.", "the box was blue"]}
        themes.All = {terms = ["flight"], overall = true}
    """
    expected = {
        "The Tomato Soups were awful.": "Food",
        "the soup came in a cracked bowl!": "Dishes",
        "My soup came in a chipped bowl.": "Dishes",
        "The box was blue.": "Dishes",
        "The flight was delayed.": "Waiting",
        "I loved this flight.": "All",
        "The meal was cold.": "Food",
        "The firmware is buggy.": "Other",
    }
    assert themes_of(coded(codebook, list(expected))) == list(expected.values())


def test_bare_names_are_a_codebook(coded):
    for codebook in (
        'themes = ["Personnel", "Money", "Monitor"]',
        "[themes.Personnel]\n[themes.Money]\n[themes.Monitor]",
    ):
        assert themes_of(coded(codebook, SAID[:6:2])) == ["Personnel", "Money", "Monitor"]


def test_a_theme_that_is_named_for_a_problem_collects_no_praise(coded):
    texts = ["The delivery was late.", "The delivery was fast."]
    assert themes_of(coded('themes."Late delivery".terms = ["delivery"]', texts)) == [
        "Late delivery",
        "Other",
    ]
    assert themes_of(coded('themes.Delivery.terms = ["delivery"]', texts)) == ["Delivery"] * 2


def test_a_codebook_shows_the_new_issues_of_new_data(found, survey, tmp_path):
    found.save_themes(tmp_path / "t.toml")
    more = pd.DataFrame(
        {"text": ["The wifi keeps dropping.", "The wifi did not work.", "No wifi signal."] * 5}
    )
    again = insights(pd.concat([survey[["text"]], more]), themes=tmp_path / "t.toml")
    new = again.issues[~again.issues["issue"].isin(found.issues["issue"])]
    assert new["theme"].tolist() == ["Other"] and "wifi" in again.notes[-1] and new["reviews"].item() >= 10
    assert set(again.themes["theme"]) == set(found.themes["theme"])


@pytest.mark.parametrize("columns", [None, ["clause", "theme", "issue", "polarity"]])
def test_moved_sentences_stay_moved_and_those_like_them_follow(tmp_path, columns):
    table = pd.DataFrame({"text": KETTLES})
    mentions = insights(table).mentions
    mentions.loc[mentions["row"].isin([1, 3, 5, 7, 9, 11]), ["theme", "issue"]] = "Seals", "It loses water"
    mentions.loc[mentions["clause"] == "Too expensive", "polarity"] = "neutral"
    mentions.to_csv(tmp_path / "m.csv", index=False, columns=columns)
    mended = insights(table, corrections=tmp_path / "m.csv")
    mended.save_themes(tmp_path / "t.toml")
    for found in (mended, insights(table[::-1], themes=tmp_path / "t.toml")):
        moved = set(found.mentions.query("theme == 'Seals' and issue == 'It loses water'")["sentence"])
        assert set(LEAKS[:12:2]) <= moved <= set(LEAKS) and len(moved) >= 6 + (len(LEAKS) - 6) / 2
        assert set(found.mentions.query("clause == 'Too expensive'")["polarity"]) == {"neutral"}


def test_a_theme_is_renamed_by_editing_all_its_rows(found, survey, place):
    old, issue = place(found, "filthy")
    renamed = insights(survey, corrections=found.mentions.replace({"theme": {old: "Hygiene"}}))
    assert place(renamed, "filthy") == ("Hygiene", issue) and old not in set(renamed.themes["theme"])


def test_copies_of_a_sentence_are_not_all_in_a_sample_or_all_out_of_it():
    said = [f"clause {number}" for number in range(900)] + ["It leaks"] * 100
    table = pd.DataFrame({"term": None, "clause": said, "sentence": said, "clause_start": range(1000)})
    assert 10 <= (shuffled(table)[:200] >= 900).sum() <= 30
