import numpy as np
import pandas as pd
import pytest

from hetero_sentiment.ratings.aspects.effects import strongest
from hetero_sentiment.ratings.aspects.opinions import Opinions
from hetero_sentiment.ratings.aspects.reading import MAX_QUOTATION, by_aspect
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary
from hsent_core.progress import silent
from hsent_core.workers import ALONE


def table(rows):
    return pd.DataFrame(rows, columns=["user", "product", "text", "rating"])


def effects(opinions, top=10, **chosen):
    return strongest(opinions.mentions(**chosen), opinions, top).set_index("aspect")


@pytest.fixture(scope="module")
def opinions():
    """Each "great" is worth a point and each "awful" costs one."""
    rng, rows = np.random.default_rng(0), []
    for number in range(150):
        signs = rng.choice([-1, 1], 3)
        text = "{} battery, {} screen, {} keyboard.".format(*np.where(signs > 0, "great", "awful"))
        rows.append((f"u{number % 30}", "old", text, 5 + signs.sum() + rng.normal(0, 0.3)))
    return Opinions.fit(table(rows), None, "cpu", silent, ALONE)


def said(opinions, *texts):
    rows = [(f"new{number}", "new", text, 5) for number, text in enumerate(texts)]
    return opinions.with_reviews(table(rows), silent)


def test_one_sentence_counts_for_one_aspect_and_against_another(opinions):
    found = effects(said(opinions, *["The battery is great, but the screen is awful."] * 97), product="new")
    assert found["effect"].to_dict() == pytest.approx({"Battery": 0.97, "Screen": -0.97}, abs=0.05)
    assert found["mentions"].tolist() == [97, 97]
    assert found["examples"].tolist() == [["The battery is great"], ["the screen is awful"]]


@pytest.mark.parametrize(
    "text", ["The battery is not great", "The battery isn’t great", "Not a great battery"]
)
def test_negation_turns_the_sign(opinions, text):
    assert effects(said(opinions, *[text] * 20), product="new")["effect"]["Battery"] < -0.3


def test_few_mentions_shrink_the_effect_and_widen_its_interval(opinions):
    one, many = (
        effects(said(opinions, *["great battery"] * n), product="new").loc["Battery"] for n in (1, 97)
    )
    assert one["effect"] / many["effect"] == pytest.approx((1 / 4) / (97 / 100), abs=1e-3)
    assert one["interval"][0] < 0 < many["interval"][0] < many["effect"] < many["interval"][1]


def test_intervals_seldom_exclude_zero_when_opinions_are_evenly_divided():
    rng, names = np.random.default_rng(0), [f"part{number}" for number in range(200)]
    found = pd.DataFrame({"aspect": rng.choice(names, 4000), "polarity": rng.choice([-1.0, 1.0], 4000)})
    found = found.assign(fingerprint=0, quotation="", confidence=1.0, worth=found["polarity"])
    noise = Opinions(Vocabulary({name: [name] for name in names}), 1.0).holding(found)
    assert 1 <= sum(low > 0 or high < 0 for low, high in effects(noise, top=200)["interval"]) <= 15


def test_a_short_list_has_both_praise_and_blame(opinions):
    texts = ["Great battery. Great keyboard." + " Awful screen." * (n < 15) for n in range(60)]
    assert np.sign(effects(said(opinions, *texts), top=2, product="new")["effect"]).tolist() == [1, -1]


def mentions(*rows):
    return pd.DataFrame(rows, columns=["row", "theme", "term", "clause", "polarity", "confidence"]).assign(
        fits=1
    )


def test_a_reviews_mentions_of_an_aspect_are_averaged_and_quoted_by_their_sign():
    found = by_aspect(
        mentions(
            (0, "wait", "wait", "a short wait", "positive", 0.99),
            (0, "wait", None, "then we waited for the bill", "negative", 0.9),
            (0, "wait", "wait", "an endless wait", "negative", 0.7),
            (1, "bill", "waited bill", "a wrong waited bill", "negative", 0.8),
        )
    )
    assert found[["row", "aspect", "polarity", "quotation"]].to_numpy().tolist() == [
        [0, "wait", pytest.approx(-1 / 3), "then we waited for the bill"],
        [1, "bill", -1, "a wrong waited bill"],
    ]


@pytest.mark.parametrize("filler", ["word ", "supercalifragilistic" * 9 + " "])
@pytest.mark.parametrize(("before", "after"), [(0, 50), (50, 50), (50, 0)])
def test_quotations_are_short_and_word_for_word(filler, before, after):
    clause = f"{filler * before}Battery {filler * after}".strip()
    found = by_aspect(mentions((0, "Battery", "Battery", clause, "positive", 1.0)))
    (quotation,) = found["quotation"]
    assert "Battery" in quotation and quotation in clause and len(quotation) <= MAX_QUOTATION
    assert set(quotation.split()) <= set(clause.split())
