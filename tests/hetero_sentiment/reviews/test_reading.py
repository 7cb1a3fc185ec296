import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.reading import UNRATED, stream
from hetero_sentiment.reviews.splits import fingerprints
from hetero_sentiment.reviews.summary import summarize
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.errors import DataError, UsageError
from hsent_core.tables import table_writer

HEADER = "user,product,rating,text\n"


def iter_unrated(source, rows=100):
    return ((c.given, c.cells) for c in stream(source, ReadOptions(), UNRATED, Conventions(), rows=rows))


@pytest.fixture
def file(tmp_path):
    def write(text, name="r.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "header",
    [
        "user,product,rating,text,note",
        "reviewerID,asin,overall,reviewText,reviewerName",
        "user_id,business_id,stars,text,review_id",
        "user_id,asin,rating,text,parent_asin",
        "UserId,ProductId,Score,Text,ProfileName",
        "customer_id,product_id,star_rating,review_body,product_title",
        " User ID ,ITEM_ID,Rating (1-5),Review Text,score",
    ],
)
def test_columns_are_found_by_their_usual_names(file, header):
    table = load_reviews(file(f"{header}\nu,p,4,good,other\n")).table
    assert table.drop(columns="date").to_numpy().tolist() == [["u", "p", "good", 4.0, ""]]
    assert table["date"].isna().all()


def test_columns_can_be_named(file):
    options = ReadOptions(user_col="wer", product_col="Was", rating_col="Note", text_col="user")
    table = load_reviews(file("Bericht\nWer;Was;Note;user\nu;p;4,5;gut\n"), options).table
    assert table.iloc[0, :4].tolist() == ["u", "p", "gut", 4.5]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("user,product,rating\nu,p,4", {}, 'no text column. Name it with --text-col. Its columns are "user"'),
        ("user,item,stars,text,review\nu,p,4,a,b", {}, 'both "text" and "review" could be .* --text-col'),
        ("user,item,stars,text,text\nu,p,4,a,b", {}, r'both "text" and "text \[5\]"'),
        (HEADER + "u,p,4,a", {"user_col": "who"}, r'no column "who" \(--user-col\)'),
        (HEADER, {}, "no rated reviews"),
        (
            HEADER + "u,p,4,a\n\nu,p,superb,b",
            {},
            'r.csv, line 4: the rating "superb" .*, or pass --skip-bad-rows',
        ),
        (HEADER + "u,p,4,5,a\nu,p,4,b", {}, "line 2: the row has 5 cells .* --skip-bad-rows"),
        (HEADER + "u,p,4,5,a", {}, "line 2: the row has 5 cells .* No other row can be read either.$"),
        (HEADER + "u,p,4/5,a\nu,p,7/10,b", {}, 'line 3: the ratings "7/10" and "4/5" .* --rating-scale'),
        (HEADER + "u,p,8,a\nu,p,4/5,b", {}, 'line 2: the ratings "8" and "4/5"'),
        (HEADER + "u,p,8,a", {"rating_scale": 5}, "above --rating-scale"),
        ("split," + HEADER + "train,u,p,4,a\n,u,p,4,b", {}, 'line 3: the split "" is not train'),
        ("date," + HEADER + "01/02/2024,u,p,4,a", {}, 'line 2: the date "01/02/2024" .* --date-order'),
    ],
)
def test_an_error_names_the_place_the_cause_and_the_flag(file, text, options, message):
    with pytest.raises(DataError, match=message):
        load_reviews(file(text), ReadOptions(**options))


def test_bad_usage(file):
    with pytest.raises(UsageError, match="two roles"):
        load_reviews(file(HEADER + "u,p,4,a"), ReadOptions(user_col="user", product_col="user"))
    with pytest.raises(UsageError, match="not from a list"):
        load_reviews([1])
    with pytest.raises(UsageError, match="day-first or month-first"):
        ReadOptions(date_order="dmy")
    with pytest.raises(DataError, match=r"Cannot find yelp15\. .* yelp14"):
        load_reviews("yelp15")


def test_flags_settle_scales_and_dates(file):
    path = file("date," + HEADER + "01/02/1970,u,p,4/5,a\n,u,p,7/10,b\n,u,p,90%,c\n,u,p,2,d")
    table = load_reviews(path, ReadOptions(rating_scale=5, date_order="day-first")).table
    assert table["rating"].tolist() == [4, 3.5, 4.5, 2]
    assert table["date"][0] == 31


def test_skipped_rows_are_counted_with_their_lines(file, caplog):
    rows = "u,p,4,a\nu,p,,b\nu,p,n/a,c\nu,p,superb,d\nu,p,4,e,f\n,,5,no ids\nu,p,3,\nTotal,,16,\n"
    reviews = load_reviews(file(HEADER + rows), ReadOptions(skip_bad_rows=True))
    assert reviews.table["text"].tolist() == ["a", "no ids", ""]
    assert reviews.skipped == {
        "no rating": 2,
        "rating is not a number": 1,
        "too many cells": 1,
        "a total, not a review": 1,
    }
    assert "skipped 2 rows (no rating): line 3, line 4" in caplog.text


def test_a_date_that_cannot_be_read_costs_no_row(file, caplog):
    table = load_reviews(file("date," + HEADER + "1970-01-02,u,p,4,a\nyesterday,u,p,4,b")).table
    np.testing.assert_array_equal(table["date"], [1, np.nan])
    assert 'line 3: "yesterday" is no date' in caplog.text


def test_split_names(file):
    rows = "".join(f"{name},u,p,4,a\n" for name in ["Training", "valid", " VAL", "Test"])
    assert load_reviews(file("Split," + HEADER + rows)).table["split"].tolist() == [
        "train",
        "dev",
        "dev",
        "test",
    ]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_every_copy_of_a_table_is_the_same_reviews(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "user": ["007", "NA", "1e5", "-x"],
            "product": pd.array([1234567890123456789, 7, None, 8], "Int64"),
            "rating": np.array([4.1, 5, 1, 2], "float32"),
            "text": ["None", "two\r\nlines", "cafe\u0301 ", None],
            "date": pd.to_datetime(["1970-01-02 12:00", None, "2024-01-31 00:00", "2024-02-01 00:00"]),
        }
    ).set_axis([3, 3, 1, 1])
    with table_writer(tmp_path / f"r.{suffix}") as write:
        write(frame)
    table = load_reviews(tmp_path / f"r.{suffix}").table
    assert table["user"].tolist() == ["007", "NA", "1e5", "-x"]
    assert table["product"].tolist() == ["1234567890123456789", "7", "", "8"]
    assert table["text"].tolist() == ["None", "two\nlines", "café", ""]
    assert table["rating"].tolist() == [4.1, 5, 1, 2]
    np.testing.assert_array_equal(table["date"], [1.5, np.nan, 19753, 19754])
    pd.testing.assert_frame_equal(table, load_reviews(frame).table)
    assert (fingerprints(next(iter_unrated(frame))[1]) == fingerprints(table)).all()


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_archive_of_splits(file, tmp_path, packed, caplog):
    file(HEADER + "u,p,1,a", "set/beer_train-00000-of-00002.csv")
    file(HEADER + "u,p,2,b", "set/beer_train-00001-of-00002.csv")
    file('{"user": "u", "item": "p", "stars": 3, "review": "c"}', "set/Beer_Valid.jsonl")
    file("user,age\nu,30", "set/users.csv")
    source = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set") if packed else tmp_path / "set"
    table = load_reviews(source).table
    assert dict(zip(table["text"], table["split"], strict=True)) == {"a": "train", "b": "train", "c": "dev"}
    assert "users.csv is not read" in caplog.text


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["notes.md"], "holds no table"),
        (["a.csv", "b.csv"], "more than one data set"),
        (["beer.train.csv", "wine.train.csv"], "more than one data set"),
        (["train.csv", "train.csv.gz"], "both train.csv and train.csv.gz"),
    ],
)
def test_a_folder_that_is_not_one_set(file, tmp_path, names, message):
    for name in names:
        file(HEADER + "u,p,1,a", name)
    with pytest.raises(DataError, match=message):
        load_reviews(tmp_path)


def test_every_unrated_row_comes_back_untouched(file):
    path = file("Ref,User,Item,Stars,Rating,Text\n1, 007,p,superb,,a\n2,,,,,\n3,u,p,4,,=b\n")
    pieces = list(iter_unrated(path, rows=2))
    assert [len(original) for original, _ in pieces] == [2, 1]
    original, canonical = map(pd.concat, zip(*pieces, strict=True))
    assert original.iloc[0].to_dict() == {"Ref": "1", "User": " 007", "Item": "p"} | {
        "Stars": "superb",
        "Rating": "",
        "Text": "a",
    }
    assert canonical.iloc[:, :3].to_numpy().tolist() == [["007", "p", "a"], ["", "", ""], ["u", "p", "=b"]]
    assert list(canonical.index) == list(original.index) == [2, 3, 4]


def test_text_alone_can_be_predicted(file):
    [(_, canonical)] = iter_unrated(file("review\nOverall, good\nBad\n"))
    assert canonical.iloc[:, :3].to_numpy().tolist() == [["", "", "Overall, good"], ["", "", "Bad"]]
    with pytest.raises(DataError, match="no rows"):
        list(iter_unrated(file("review\n")))


def test_a_later_date_settles_the_order_of_earlier_pieces(file):
    first, _ = iter_unrated(file("date,text\n01/02/1970,a\n13/02/1970,b\n"), rows=1)
    assert first[1]["date"].tolist() == [31]


def test_summary(file):
    rows = "train,a,p,4,x\ntrain,b,p,4.5,x\ntrain,,q,4.0,x\ntest,c,q,10,x\ntest,c,q,,x"
    assert json.loads(json.dumps(summarize(load_reviews(file("split," + HEADER + rows))))) == {
        "reviews": 4,
        "users": 3,
        "products": 2,
        "ratings": {"4": 2, "4.5": 1, "10": 1},
        "density": 2 * 3 / (3 * 2),
        "splits": {"train": 3, "test": 1},
        "skipped": {"no rating": 1},
        "synthetic": False,
        "columns": {role: [role] for role in ("user", "product", "rating", "text")} | {"date": []},
        "attributes": {},
        "dated": 0,
    }


def test_options_load_without_pandas():
    code = "import sys, hetero_sentiment.reviews.options; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_books_author_is_not_its_reviewer_and_the_choice_is_logged(file, caplog):
    caplog.set_level("INFO")
    table = load_reviews(file("username,book,author,rating,text\nana,Emma,Austen,4,Good\n")).table
    assert table["user"].tolist() == ["ana"]
    assert 'user "username", product "book"' in caplog.text


def test_a_date_in_the_far_future_is_refused(file):
    with pytest.raises(DataError, match='"24-01-68" would be a date in the future'):
        load_reviews(file("user,product,rating,text,date\na,b,4,Good,24-01-68\n"))
