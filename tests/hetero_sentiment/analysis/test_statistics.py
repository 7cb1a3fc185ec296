import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import fisher_exact

from hetero_sentiment.analysis.statistics.contrasts import changes, differences, steep_rises
from hetero_sentiment.analysis.statistics.costs import costs, promoter_points
from hetero_sentiment.analysis.statistics.stratified import Said
from hetero_sentiment.reviews.repeats import repeats

NEW_YEAR, MARCH = 19_358, 19_783  # 1 January 2023, and 1 March 2024.


def said(hits):
    hits = np.column_stack(hits)
    return Said([(f"t{n}", None, "negative") for n in range(hits.shape[1])], sparse.csr_array(20.0 * hits))


def table(count, **columns):
    usual = {"user": "", "product": "", "language": "en", "length": 200, "date": np.nan}
    return pd.DataFrame(usual | columns, range(count))


def alarms(hits, reviews, by="product"):
    found = (test(said(hits), reviews, reviews[[by]], 0.5).table for test in (differences, changes))
    return sum(map(len, found))


def test_a_cost_allows_for_other_themes_and_for_harsh_reviewers():
    random = np.random.default_rng(0)
    user = random.integers(0, 60, 3000)
    noise = random.random(3000) < np.where(user < 20, 0.6, 0.1)  # Costs nothing, but harsh users mention it.
    price = random.random(3000) < 0.3
    queue = price & (random.random(3000) < 0.5)  # Costs nothing, but comes with price.
    ratings = pd.Series(4.5 - price - 1.5 * (user < 20) + random.normal(0, 0.2 + 0.5 * queue))
    hits = said([noise, price, queue]).lengths
    found = costs(hits, table(3000, user=user.astype(str)), ratings)
    assert found["cost"].tolist() == pytest.approx([0, 1, 0], abs=0.07)
    assert costs(hits, table(3000), ratings)["cost"][0] > 0.6

    design = np.column_stack([noise, price, queue, pd.get_dummies(user)]).astype(float)
    effects, weights = np.linalg.lstsq(design, ratings)[0], np.linalg.pinv(design)
    squares, leverage = (ratings.to_numpy() - design @ effects) ** 2, (design * weights.T).sum(1)
    variance = np.maximum(weights**2 @ (squares / (1 - leverage)), (weights**2).sum(1) * squares.sum() / 2937)
    assert found["cost"].tolist() == pytest.approx(-effects[:3])
    assert (found["high"] - found["cost"]).tolist() == pytest.approx(1.962 * np.sqrt(variance[:3]), rel=2e-3)


def test_a_rare_theme_and_two_that_always_come_together_have_no_cost():
    rows = np.arange(200)
    hits = said([rows < 9, rows % 3 == 0, rows % 3 == 0, rows % 2 == 0]).lengths
    assert list(costs(hits, table(200), pd.Series(5.0 - rows % 2)).index) == [3]
    assert costs(hits, table(200), pd.Series(np.nan, rows)).empty


def test_intervals_cover_at_ten_complaints_and_with_unequal_lengths():
    covered = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        length = random.integers(20, 600, 400)
        hits = [random.permutation(400) < 10 for _ in range(5)] + [random.random(400) < length / 1500]
        ratings = np.clip(np.round(random.normal(7 - 0.5 * np.log(length), 1.2)), 1, 5)
        found = costs(said(hits).lengths, table(400, length=length), pd.Series(ratings))
        covered += ((found["low"] < 0) & (found["high"] > 0)).tolist()
    assert len(covered) > 300 and np.mean(covered) >= 0.93


def test_complaints_that_fixed_effects_absorb_have_no_cost():
    rows = np.arange(300)
    products = np.where(rows < 12, "a", np.where(rows < 150, "b", "c"))
    ratings = pd.Series(np.random.default_rng(0).integers(1, 6, 300).astype(float))
    assert costs(said([rows < 13]).lengths, table(300, product=products), ratings).empty


def test_nps_is_promoters_less_detractors():
    assert promoter_points(pd.Series([10, 9, 8, 7, 6, None])).mean() == 100 * (2 - 1) / 5


@pytest.mark.parametrize("south", [100, 400])
def test_a_difference_has_about_fishers_p_value_times_the_tests_made(south):
    hits = np.r_[np.arange(100) < 35, np.arange(south) < south // 10]
    reviews = table(len(hits), shop=["north"] * 100 + ["south"] * south)
    found = differences(said([hits, np.arange(len(hits)) % 2 == 0]), reviews, reviews[["shop"]])
    north = found.table.set_index("value").loc["north"]
    assert (len(found.table), found.tests, north["share"], north["others_share"]) == (2, 4, 0.35, 0.1)
    exact = 4 * 2 * fisher_exact([[35, 65], [south // 10, south - south // 10]], "greater").pvalue
    assert exact / 2 <= north["p_adjusted"] <= 4 * exact  # Even so far into the tail.


def market(seed, count=2000):
    """No true effect. One product has reviews four times as long, and another takes the market over."""
    random = np.random.default_rng(seed)
    days = random.uniform(NEW_YEAR, NEW_YEAR + 730, count)
    product = np.where(
        random.random(count) < (days - NEW_YEAR) / 800, "long", random.choice(["a", "b"], count)
    )
    sentences = 1 + random.poisson(np.where(product == "long", 7, 1))
    hits = [random.binomial(sentences, rate) > 0 for rate in random.uniform(0.005, 0.08, 12)]
    length = sentences * 45 + random.integers(-10, 10, count)
    return hits, table(count, product=product, date=days, length=length, region=random.choice([*"NS"], count))


def test_copies_lengths_and_a_shifting_mix_raise_few_alarms():
    raised = 0
    for seed in range(60):
        hits, reviews = market(seed, 1000)
        copies = np.r_[0:1000, 0:500, 0:500]
        reviews = reviews.assign(id="", text=[f"{n} " + "word " * 12 for n in range(1000)]).iloc[copies]
        kept = ~repeats(reviews.reset_index(drop=True), pd.DataFrame(index=range(2000)))
        raised += bool(alarms([own[copies][kept] for own in hits], reviews[kept].reset_index(drop=True)))
    assert raised <= 0.07 * 60


def test_a_shift_in_products_is_no_change_though_they_differ():
    hits, reviews = market(0)
    hits[0] = np.random.default_rng(1).random(2000) < np.where(reviews["product"] == "long", 0.6, 0.02)
    assert changes(said(hits), reviews, reviews[["region"]]).table.empty
    assert set(differences(said(hits), reviews, reviews[["product"]]).table["theme"]) == {"t0"}


def test_a_language_that_is_read_better_is_no_difference():
    random = np.random.default_rng(0)
    country = random.choice(["UK", "DE"], 2000)
    language = np.where(random.random(2000) < np.where(country == "DE", 0.8, 0.1), "de", "en")
    hits = random.random(2000) < np.where(language == "en", 0.4, 0.1)
    assert not alarms([hits], table(2000, country=country, language=language), "country")


def test_no_one_author_makes_a_finding():
    hits, reviews = market(0)
    theirs = reviews.query("product == 'a' and date > @MARCH").index[:25]
    hits.append(reviews.index.isin(theirs))
    assert alarms(hits, reviews)
    assert not alarms(hits, reviews.assign(user=np.where(hits[-1], "spammer", "")))


def test_a_change_is_found_with_its_segment_and_date():
    hits, reviews = market(0, 4000)
    leaks = np.where((reviews["product"] == "b") & (reviews["date"] >= MARCH), 0.25, 0.01)
    hits.append(np.random.default_rng(1).random(4000) < leaks)
    first = changes(said(hits), reviews, reviews[["product"]]).table.iloc[0]
    assert first[["theme", "value", "since"]].tolist() == ["t12", "b", "2024-03-01"]
    assert (first["before"], first["after"]) == pytest.approx((0.01, 0.25), abs=0.05)


def test_a_rise_deserves_a_test_only_if_it_is_steep_and_unlikely():
    rows, reviews = np.arange(400), table(400, date=np.repeat([NEW_YEAR, MARCH], 200))
    hits = [
        (rows >= 200) & (rows < 230),
        (rows >= 160) & (rows < 290),
        (rows >= 200) & (rows < 204),
        rows < 30,
    ]
    assert steep_rises(said(hits), reviews, reviews[[]]) == [0]
