import numpy as np
import pandas as pd
import pytest

from hetero_sentiment.aspects.effects import strongest
from hetero_sentiment.aspects.opinions import MAX_QUOTATION, Opinions
from hetero_sentiment.aspects.vocabulary import Vocabulary
from hsent_core.progress import silent

VOCABULARY = Vocabulary({name: [name] for name in ("battery", "screen", "hinge")})


def table(rows):
    return pd.DataFrame(rows, columns=["user", "product", "text", "rating"])


def effects(opinions, top=10, **chosen):
    return strongest(opinions.mentions(**chosen), opinions, top).set_index("aspect")


@pytest.fixture(scope="module")
def opinions():
    """Each "great" is worth a point and each "awful" costs one. Only harsh users speak of the hinge."""
    rng, rows = np.random.default_rng(0), []
    for number in range(1200):
        signs, harsh = rng.choice([-1, 1], 2), number % 30 < 10
        first, second = np.where(signs > 0, "great", "awful")
        text = f"{first} battery, {second} screen. It has a {'hinge' if harsh else 'lid'}."
        rating = 5 + signs.sum() - 2 * harsh + rng.normal(0, 0.3)
        rows.append((f"u{number % 30}", f"p{number // 30}", text, rating))
    return Opinions.fit(VOCABULARY, table(rows), 0, silent)


def said(opinions, text, times):
    rows = [(f"new{number}", "new", text, 5) for number in range(times)]
    return effects(opinions.with_reviews(table(rows), silent), product="new")


def test_one_sentence_counts_for_one_aspect_and_against_another(opinions):
    found = said(opinions, "Great battery, awful screen. It has a lid.", 100)
    assert found["effect"].to_dict() == pytest.approx({"battery": 1, "screen": -1}, abs=0.1)
    assert found["mentions"].tolist() == [100, 100]
    assert found["examples"].tolist() == [["Great battery"], ["awful screen"]]


@pytest.mark.parametrize(
    "text", ["The battery is not great", "The battery isn’t great", "Not a great battery"]
)
def test_negation_turns_the_sign(opinions, text):
    assert said(opinions, text, 20)["effect"]["battery"] < -0.3


def test_few_mentions_shrink_the_effect_and_widen_its_interval(opinions):
    one, many = (said(opinions, "great battery", times).loc["battery"] for times in (1, 97))
    assert one["effect"] / many["effect"] == pytest.approx((1 / 4) / (97 / 100), abs=1e-3)
    assert one["interval"][0] < 0 < many["interval"][0] < many["effect"] < many["interval"][1]


def test_an_aspect_is_not_blamed_for_harsh_reviewers(opinions):
    assert abs(effects(opinions)["effect"]["hinge"]) < 0.1  # Its reviews are rated 2 points lower.


def test_intervals_seldom_exclude_zero_when_ratings_are_noise():
    rng = np.random.default_rng(0)
    names = [f"part{number}" for number in range(60)]
    rows = [(f"u{n}", "", f"fine {'. '.join(rng.choice(names, 3))}", rng.integers(1, 6)) for n in range(1500)]
    noise = Opinions.fit(Vocabulary({name: [name] for name in names}), table(rows), 0, silent)
    assert sum(low > 0 or high < 0 for low, high in effects(noise, top=60)["interval"]) <= 7


def test_a_short_list_has_both_praise_and_blame(opinions):
    rows = [
        (f"n{n}", "new", "great battery. great hinge." + " awful screen" * (n < 15), 5) for n in range(60)
    ]
    found = effects(opinions.with_reviews(table(rows), silent), top=2, product="new")
    assert np.sign(found["effect"]).tolist() == [1, -1]


@pytest.mark.parametrize("filler", ["word ", "supercalifragilistic" * 9 + " "])
def test_quotations_are_short_and_word_for_word(opinions, filler):
    text = f"{filler * 200}Battery {filler * 200}"
    (quotation,) = said(opinions, text, 1)["examples"]["battery"]
    assert "Battery" in quotation and quotation in text and len(quotation) <= MAX_QUOTATION
