import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hetero_sentiment import insights
from hsent_cli.hsent import main

SAID = {  # What is said, with the stars that it gives.
    "friendly": (5, ["The staff were friendly.", "Very helpful staff.", "The staff were so kind."]),
    "soup": (4, ["The soup was delicious.", "Tasty soup.", "The soup tasted great."]),
    "price": (2, ["The price is far too high.", "Much too expensive.", "It is overpriced."]),
    "rude": (3, ["The staff were rude.", "Unfriendly staff.", "The staff were very impolite."]),
    "nothing": (4, ["I came on a Tuesday.", "We came by bus.", "It was my birthday."]),
}


@pytest.fixture(scope="session")
def markup():
    return '"></script><img src=x onerror=alert(1)>{{7*7}}'


@pytest.fixture(scope="session")
def survey(markup):
    """240 days of synthetic answers. The price costs two stars, and the south's toilets get dirty in May."""
    rows, random = [], np.random.default_rng(0)
    for day in range(240):
        south, date = day % 2, pd.Timestamp("2024-01-01") + pd.Timedelta(days=day)
        kind = list(SAID)[day // 2 % 5]
        stars, sentences = SAID[kind]
        text = random.choice(sentences) + " The toilets were filthy." * (south and date.month >= 5)
        region = f"={markup}" if south else "North"
        rows.append((f"r{day}", region, f"{date:%Y-%m-%d}", stars + day % 3 // 2 * (stars < 5), text, kind))
    rows.append(("r240", "North", "2024-01-01", 5, "", ""))
    return pd.DataFrame(rows, columns=["id", "Region", "date", "rating", "text", "planted"])


@pytest.fixture(scope="session")
def found(survey):
    return insights(survey, by="region")


@pytest.fixture(scope="session")
def place():
    """The theme and the issue of the mentions whose clause has some words."""

    def look_up(found, words):
        mentions = found.mentions[found.mentions["clause"].str.contains(words)]
        (only,) = {
            (theme, None if pd.isna(issue) else issue) for theme, issue in mentions[["theme", "issue"]].values
        }
        return only

    return look_up


@pytest.fixture
def hsent(survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    survey.to_csv("survey.csv", index=False)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)
