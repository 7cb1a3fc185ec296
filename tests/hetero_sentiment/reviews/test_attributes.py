import pandas as pd
import pytest

from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.table import load_reviews


def labels(cells, name="kind"):
    attribute = Attribute.of(name, "product", pd.Series(cells, map(str, range(len(cells)))))
    return [attribute.labels(cell) for cell in cells]


@pytest.mark.parametrize(
    "cell", ["War;Noir", "War | Noir", "War, Noir", '["War", "Noir"]', "['War', 'Noir']"]
)
def test_a_cell_may_hold_several_values(cell):
    assert labels([cell, "War", "Noir", "N/A"]) == [["War", "Noir"], ["War"], ["Noir"], []]


def test_a_comma_in_a_name_parts_nothing():
    assert labels(["Acme, Inc.", "Bolt, Inc.", "Crane"]) == [["Acme, Inc."], ["Bolt, Inc."], ["Crane"]]


@pytest.mark.parametrize("spelling", ["{}.5", "{},5", "{}.5%", "${}.50"])
def test_numbers_fall_into_equal_bins_however_they_are_spelt(spelling):
    found = labels([spelling.format(number) for number in range(16)])
    assert found[:4] == [["under 2.5"], ["under 2.5"], ["from 2.5"], ["from 2.5"]] and found[-1] == [
        "from 14.5"
    ]


def test_numbers_that_are_ids_or_few_are_not_binned():
    assert labels(list(map(str, range(16))), "brand_id")[3] == labels(list("0123"))[3] == ["3"]


def test_columns_are_suggested_by_what_they_follow_and_never_if_they_give_the_rating_away(reviews):
    table = reviews.assign(
        brand=reviews["product"].str[-1].astype(int) % 3,
        country=reviews["user"].str[-1],
        cabin=list("abc") * 200,
        happy=reviews["rating"] > 3,
        serial=range(600),
    )
    assert load_reviews(table).suggested == {"product": ["brand"], "user": ["country"], "review": ["cabin"]}
