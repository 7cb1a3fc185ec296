"""Which rows count, and what may not leak."""

import base64
import gzip
import json
import re
import stat
import zipfile

import pandas as pd
import pytest

from hetero_sentiment import DataError, ReadOptions, insights
from hetero_sentiment.analysis.redaction import masked, masked_cell
from hsent_core.cache import cache_path

LONG = "The battery died after only two days and nobody at the shop would help me with it"


@pytest.mark.parametrize(
    ("table", "reviews"),
    [
        ({"text": [LONG, LONG.upper(), "Good", "Good"]}, 3),
        ({"review_id": [1, 1, 2], "votes": [0, 3, 0], "text": ["Bad lid", "Bad lid", "Bad lid"]}, 2),
        ({"user": ["a", "a", "b"], "product": ["p", "p", "p"], "text": ["Bad lid"] * 3}, 2),
    ],
)
def test_a_review_counts_once(table, reviews):
    table = pd.DataFrame(table)
    printed = insights(table).to_dict()
    assert (printed["reviews"], printed["left_out"]["repeat"]) == (reviews, len(table) - reviews)
    assert insights(table, keep_repeats=True).to_dict()["reviews"] == len(table)


def test_a_file_pasted_into_itself_gives_the_same_findings(found, survey):
    assert insights(pd.concat([survey] * 3), by="region").findings == found.findings


def test_nps_counts_those_who_wrote_nothing():
    table = pd.DataFrame(
        {"score": [10] * 6 + [8, 3, 3, 0], "comment": [""] * 7 + ["Slow", "Rude staff", "Dirty"]}
    )
    printed = insights(table, nps=True).to_dict()
    assert (printed["nps"], printed["reviews"], printed["left_out"]["no_text"]) == (30, 3, 7)
    with pytest.raises(DataError, match="run from 1 to 7"):
        insights(table.assign(score=[1, 2, 3, 4, 5, 6, 7, 7, 7, 7]), nps=True)


def test_a_reversed_scale_has_no_costs_until_its_advice_is_followed(found, survey):
    flipped = survey.assign(rating=6 - survey["rating"])
    doubtful = insights(flipped)
    assert doubtful.themes["cost"].isna().all()
    order = re.search(r"looks reversed.*--rating-order ([\d,]*\d)", doubtful.notes[-1])[1]
    mended = insights(flipped, read=ReadOptions(rating_order=order))
    assert mended.themes["cost"].tolist() == pytest.approx(found.themes["cost"].tolist(), nan_ok=True)


def test_a_stray_date_is_unknown(survey):
    found = insights(survey.assign(date=["1900-01-01", *survey["date"][1:]]), since="2024-05")
    assert found.to_dict()["comparison"]["before"]["from"] == "2024-01-02" and "1 date far" in found.notes[-1]


def test_one_week_of_reviews_is_not_said_to_be_unchanged(survey):
    assert "Changes could not be tested" in " ".join(insights(survey.assign(date="2024-01-02")).findings)


def test_each_text_is_read_in_its_own_language():
    texts = ["The room was dirty and the staff were very rude to us."]
    texts += ["Das Zimmer war schmutzig und das Personal war sehr unfreundlich.", "Номер был очень грязным."]
    found = insights(pd.DataFrame({"text": [*texts, "Great view from the hotel and a very good breakfast."]}))
    assert found.to_dict()["left_out"]["language"] == 1 and found.to_dict()["reviews"] == 3
    assert found.mentions.query("polarity == 'negative'").groupby("row")["language"].first().to_dict() == {
        1: "en",
        2: "de",
    }


def test_findings_for_each_question():
    table = pd.DataFrame(
        {"What did you like?": ["The tasty food"] * 40, "What did you dislike?": ["The parking"] * 40}
    )
    by_field = insights(table, by="field")
    blamed = by_field.differences.query("polarity == 'negative' and share == 1")
    assert set(blamed["value"]) == {"What did you dislike?"} and by_field.to_dict()["reviews"] == 80
    assert set(insights(table, where={"field": "what did you like?"}).mentions["clause"]) == {
        "The tasty food"
    }


def forwarded(found, folder):
    """All the text in all that is written for forwarding."""
    for name in ("r.html", "r.xlsx", "r.json"):
        found.save(folder / name, force=True)
    found.save_themes(folder / "t.toml", force=True)
    page = (folder / "r.html").read_text("utf-8")
    data = gzip.decompress(base64.b64decode(re.search('id="payload">(.*?)<', page)[1])).decode()
    with zipfile.ZipFile(folder / "r.xlsx") as book:
        cells = "".join(book.read(name).decode() for name in book.namelist())
    return page + data + cells + json.dumps(found.to_dict()) + (folder / "t.toml").read_text("utf-8")


def test_contact_details_and_other_clients_stay_out(tmp_path):
    secrets = ["ann.lee@example.org", "7946 0958", "4111 1111 1111 1111"]
    texts = [f"Nobody ever answers at {secrets[0]}", f"Rude staff, call me on +44 20 {secrets[1]}"]
    texts += [f"My card {secrets[2]} was charged twice", "The trampoline was broken", "Broken trampoline"]
    table = pd.DataFrame({"client": [*"AAABB"], "product": ["a"] * 3 + ["Bouncer"] * 2, "text": texts})
    written = forwarded(insights(table, where={"client": "A"}), tmp_path)
    assert "charged twice" in written
    assert not [words for words in [*secrets, "rampoline", "Bouncer"] if words in written]
    assert all(words in forwarded(insights(table, redact=False), tmp_path) for words in secrets)


@pytest.mark.parametrize(
    "secret",
    [
        "a.b+c@mail.example.com",
        "(555) 010-9999",
        "555.010.9999",
        "06 12 34 56 78",
        "+4915112345678",
        "4111-1111-1111-1111",
    ],
)
def test_a_mask_keeps_the_length(secret):
    assert masked(f"Call {secret}, now") == f"Call {'•' * len(secret)}, now"


@pytest.mark.parametrize(
    "text",
    [
        "On 2024-03-01 at 10:30",
        "01/02/2024 - 05/02/2024",
        "$1,299.99 or 1 000 000",
        "2019-2023",
        "@shop 10.5 - 12.25",
    ],
)
def test_dates_and_amounts_are_not_masked(text):
    assert masked(text) == text


def test_an_id_in_its_own_column_stays():
    assert [masked_cell(cell) for cell in ("1384719342", "SKU-1234-5678", "a@b.org")] == [
        "1384719342",
        "SKU-1234-5678",
        "•" * 7,
    ]


def test_the_cache_is_private_holds_no_sentence_and_may_be_damaged_or_shut(survey, monkeypatch):
    survey = survey.assign(text=survey["text"].str.replace("filthy", "squalid"))
    before = set(cache_path("mentions").glob("*")) if cache_path("mentions").exists() else set()
    written = []
    monkeypatch.setattr("hsent_core.cache_upkeep.os.utime", lambda path, *_, **__: written.append(path))
    expected = insights(survey).to_dict()
    files = set(cache_path("mentions").glob("*.parquet")) - before | set(written)
    assert files and stat.S_IMODE(cache_path("mentions").stat().st_mode) == 0o700
    for file in files:
        table = pd.read_parquet(file)
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "squalid" not in table.drop(columns="directions", errors="ignore").to_csv() + str(table.attrs)
        file.write_bytes(file.read_bytes()[:-40])

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(pd.DataFrame, "to_parquet", full)
        assert insights(survey).to_dict() == expected
    assert insights(survey).to_dict() == expected
