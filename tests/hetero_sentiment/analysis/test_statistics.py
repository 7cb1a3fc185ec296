import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from hetero_sentiment.analysis.statistics.contrasts import contrasts
from hetero_sentiment.analysis.statistics.costs import complaint_costs, promoter_points, returning


def said(**complaints):
    return pd.DataFrame({(theme, "negative"): hits for theme, hits in complaints.items()})


def test_a_cost_allows_for_other_themes_and_for_harsh_reviewers():
    random = np.random.default_rng(0)
    user = random.integers(0, 60, 3000)
    harsh = user < 20
    noise = random.random(3000) < np.where(harsh, 0.6, 0.1)  # Costs nothing, but harsh users mention it.
    price = random.random(3000) < 0.3
    queue = price & (random.random(3000) < 0.5)  # Costs nothing, but comes with price.
    ratings = pd.Series(4.5 - price - 1.5 * harsh + random.normal(0, 0.4, 3000))
    table = said(noise=noise, price=price, queue=queue)
    costs = complaint_costs(table, ratings, [returning(pd.Series(user.astype(str)))])
    assert costs["cost"].to_dict() == pytest.approx({"noise": 0, "price": 1, "queue": 0}, abs=0.06)
    assert complaint_costs(table, ratings, [])["cost"]["noise"] > 0.6

    design = np.column_stack([table, pd.get_dummies(user)]).astype(float)
    effects = np.linalg.lstsq(design, ratings)[0]
    bread, errors = np.linalg.inv(design.T @ design), ratings.to_numpy() - design @ effects
    variance = bread @ (design.T * errors**2) @ design @ bread * 3000 / (3000 - 63)
    assert costs["cost"].tolist() == pytest.approx(-effects[:3])
    assert (costs["high"] - costs["cost"]).tolist() == pytest.approx(
        1.9608 * np.sqrt(variance.diagonal()[:3]), rel=1e-3
    )


def test_a_rare_theme_and_two_that_always_come_together_have_no_cost():
    rows = np.arange(200)
    table = said(rare=rows < 9, first=rows % 3 == 0, second=rows % 3 == 0, usual=rows % 2 == 0)
    assert list(complaint_costs(table, pd.Series(5.0 - rows % 2), []).index) == ["usual"]
    assert complaint_costs(table, pd.Series(np.nan, rows), []).empty


def test_nps_is_promoters_less_detractors():
    assert promoter_points(pd.Series([10, 9, 8, 7, 6, None])).mean() == 100 * (2 - 1) / 5


@pytest.mark.parametrize("south", [100, 400])
def test_a_difference_has_fishers_p_value_times_the_tests_made(south):
    hits = np.r_[np.arange(100) < 40, np.arange(south) < south // 10]
    columns = pd.DataFrame({"shop": ["north"] * 100 + ["south"] * south})
    table = said(queue=hits, price=np.arange(len(hits)) % 2 == 0)
    differences, changes = contrasts(table, columns, pd.Series([np.nan] * len(hits)))
    north = differences.set_index("value").loc["north"]
    assert (len(differences), len(changes), north["share"], north["others_share"]) == (2, 0, 0.4, 0.1)
    one_tail = fisher_exact([[40, 60], [south // 10, south - south // 10]], "greater").pvalue
    assert north["p_adjusted"] == pytest.approx(4 * 2 * one_tail, abs=0)


def trial(seed, planted):
    random = np.random.default_rng(seed)
    days, shop = (
        pd.Series(random.uniform(19_358, 20_088, 3000)),
        random.choice(list("abc"), 3000),
    )  # 2023 and 2024.
    hits = {f"theme {n}": random.random(3000) < random.uniform(0.02, 0.3) for n in range(8)}
    hits["leak"] = random.random(3000) < np.where(planted & (shop == "b") & (days >= 19_783), 0.25, 0.01)
    return contrasts(said(**hits), pd.DataFrame({"shop": shop}), days)


def test_a_change_is_found_with_its_segment_and_date():
    first = trial(0, planted=True)[1].iloc[0]
    assert first[["theme", "value", "since"]].tolist() == ["leak", "b", "2024-03-01"]
    assert (first["before"], first["after"]) == pytest.approx((0.01, 0.25), abs=0.04)


def test_chance_alone_is_seldom_reported():
    assert sum(any(map(len, trial(seed, planted=False))) for seed in range(20)) <= 2
