"""The same six made-up reviews, in the layouts that shops, app stores and surveys export."""

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment import DataError, ReadOptions, UsageError
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.summary import summarize
from hetero_sentiment.reviews.table import load_reviews

USERS = ["ann", "bo", "cy", "ann", "bo", "cy"]
PRODUCTS = ["tent"] * 3 + ["stove"] * 3
STARS = [4, 2, 5, 1, 3, 5]
TEXTS = [
    "It kept us dry all week.",
    'The "waterproof" zip leaks, sadly.',
    "Light and quick to pitch.",
    "The flame dies in any wind.",
    "Boils water, but rather slowly.",
    "Packs into its own pot.",
]
TITLES = ["Dry", "Wet", "Handy", "Weak", "Slow", "Neat"]
DATES = [f"2023-05-{day}" for day in range(13, 19)]
DAYS = list(range(19_490, 19_496))
ROWS = list(zip(USERS, PRODUCTS, STARS, TEXTS, DATES, strict=True))
PLAIN = {"user": USERS, "product": PRODUCTS, "rating": STARS, "text": TEXTS, "date": DATES}
TITLED = [f"{title}\n{text}" for title, text in zip(TITLES, TEXTS, strict=True)]


def table(columns, drop=(), **options):
    return pd.DataFrame(columns).drop(columns=list(drop)).to_csv(index=False, **options)


def rated(words):
    return table(PLAIN | {"rating": [words.split(",")[stars - 1] for stars in STARS]})


def dated(spelling):
    return table(PLAIN | {"date": pd.to_datetime(DATES).strftime(spelling)})


def named(names, **more):
    return table(dict(zip(names.split(","), PLAIN.values(), strict=True)) | more)


def by_product(product):
    return [{"author": u, "rating": r, "text": t, "date": d} for u, p, r, t, d in ROWS if p == product]


def nested(user, product, stars, text, date):
    author = {"id": user, "level": stars * 7, "location": {"name": "Leeds"}}
    reply = {"text": "Thank you for your kind words.", "date": "2024-01-01"}
    return {"author": author, "place": {"name": product}, "rating": {"value": stars, "max": 5}} | {
        "text": {"text": text, "languageCode": "en"},
        "reply": reply,
        "publishTime": date,
    }


BOTH = ("tent", "stove")
HEADER, *LINES = table(PLAIN).splitlines(keepends=True)
REPLIES = ["We are glad to hear from you."] * 6
EXPORTS = {
    "a flag called feedback": named("user,product,rating,verified_reviews,date", feedback=[1, 0, 1, 0, 1, 1]),
    "a count called comments": named("user,product,rating,what happened,date", comments=[3, 0, 1, 0, 2, 9]),
    "the product's average": named("user,product,my_rating,text,date", rating=[3.67] * 3 + [3.0] * 3),
    "a merged table": named("user_id,business_id,stars_x,text,date", stars_y=[3.7] * 3 + [3.1] * 3),
    "an empty id": named("user,Product Handle,rating,text,date", product_id=""),
    "the product's title": table(PLAIN | {"title": ["Ridge Tent for Two"] * 3 + ["Pocket Gas Stove"] * 3}),
    "a shop's app": named(
        "Customer Email,Product Title,Review Score,Review Content,Review Creation Date",
        **{"Reviewer Location": "Leeds", "Reply Content": REPLIES, "Reply Date": "2024-01-01"},
    ),
    "a store's scraper": named("userName,appId,score,content,at", replyContent=REPLIES, thumbsUpCount=7),
    "a map's scraper": named(
        "author_title,place_id,review_rating,review_text,review_datetime_utc",
        author_id=USERS,
        rating=4.2,
        owner_answer=REPLIES,
    ),
    "dotted names": named(
        "reviews.username,asins,reviews.rating,reviews.text,reviews.date", dateAdded="2020"
    ),
    "sub-ratings": named("Guest Name,Hotel Name,Overall Score,Guest Comments,Stay Date", **{"Food Score": 3}),
    "German names": named("Kundennummer,Artikelnummer,Bewertung,Kommentar,Datum"),
    "guests with id 0": named(
        "comment_author,comment_post_ID,rating,comment_content,comment_date", user_id=0
    ),
    "a product's date": named("user,product,rating,text,reviews.date", dateAdded="2017-03-03"),
    "search hits": "\n".join(json.dumps({"_score": 1, "_source": nested(*row)}) for row in ROWS),
    "typed values": json.dumps(
        [dict(zip(PLAIN, row, strict=True)) | {"rating": {f"$number{row[0]}": str(row[2])}} for row in ROWS]
    ),
    "names or objects": json.dumps(
        [
            dict(zip(PLAIN, row, strict=True)) | {"user": {"name": row[0]} if row[2] > 3 else row[0]}
            for row in ROWS
        ]
    ),
    "answer types below the header": "".join([HEADER, ",,Response,Open-Ended Response,\n", *LINES]),
    "date in German": dated("Bewertet in Deutschland am %d. Mai %Y"),
    "date in Spanish": dated("Revisado en España el %d de mayo de %Y"),
    "two dates": dated("Reviewed %d %B %Y - Stayed January 2023"),
    "rating in a sentence": rated(",".join(f"Rated {n} out of 5 stars" for n in range(1, 6))),
    "rating in German": rated(",".join(f"{n}.0 von 5 Sternen" for n in range(1, 6))),
    "number words": rated("ONE,TWO,THREE,FOUR,FIVE"),
    "numbered answers": rated("1 - Awful,2 - Meh,3,4 - Good,5 - Super"),
    "satisfaction": rated(
        "Very dissatisfied,Dissatisfied,Neither satisfied nor dissatisfied,Satisfied,Very Satisfied"
    ),
    "agreement": rated("STRONGLY_DISAGREE,SOMEWHAT_DISAGREE,NEUTRAL,SOMEWHAT_AGREE,STRONGLY_AGREE"),
    "quality": rated("Poor,Fair,Good,Very good,Excellent"),
    "date in a sentence": dated("Reviewed in Malta on %B %d, %Y"),
    "figures in a sentence": dated("Date of experience: %d/%m/%Y"),
    "repeated header": "".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "survey header": "".join(
        [HEADER, "Who are you?,Which one?,How many stars?,Tell us why,Start Date\n", *LINES]
    ),
    "backslashes": table(PLAIN, doublequote=False, escapechar="\\", quoting=csv.QUOTE_NONNUMERIC),
    "total": table(PLAIN) + ",,20,,Total\n",
    "nested objects": json.dumps({"result": {"count": 6, "items": [nested(*row) for row in ROWS]}}),
    "nested lines": "\n".join(json.dumps(nested(*row)) for row in ROWS),
    "edges and nodes": json.dumps({"data": {"reviews": {"edges": [{"node": nested(*row)} for row in ROWS]}}}),
    "pages": json.dumps(
        [{"page": 1, "data": [nested(*row) for row in part]} for part in (ROWS[:4], ROWS[4:])]
    ),
    "under each product": json.dumps(
        [
            {"sku": p, "title": f"Our best {p} of the year", "rating": 3.4, "reviews": by_product(p)}
            for p in BOTH
        ]
    ),
    "under a list of products": json.dumps({"products": [{"id": p, "reviews": by_product(p)} for p in BOTH]}),
    "with comments": json.dumps(
        [dict(zip(PLAIN, row, strict=True)) | {"comments": [{"user": "x", "text": "Me too"}]} for row in ROWS]
    ),
    "keyed by id": json.dumps({f"r{n}": dict(zip(PLAIN, row, strict=True)) for n, row in enumerate(ROWS)}),
}


@pytest.fixture
def read(tmp_path):
    def read(content, conventions=Conventions(), **options):  # noqa: B008
        (tmp_path / "export").write_text(content)
        return load_reviews(tmp_path / "export", ReadOptions(**options), conventions=conventions)

    return read


def values(reviews):
    return reviews.table.drop(columns="split").to_dict("list")


@pytest.mark.parametrize("layout", EXPORTS)
def test_an_export_reads_as_the_plain_table(read, layout):
    assert values(read(EXPORTS[layout])) == PLAIN | {"date": DAYS}


def test_a_name_that_the_cells_contradict_is_reported_with_its_flag(read, caplog):
    caplog.set_level("INFO")
    read(EXPORTS["a flag called feedback"])
    assert '"verified_reviews"' in caplog.text and "--text-col" in caplog.text
    with pytest.raises(DataError, match=r"same for all reviews of a product.*--rating-col"):
        read(table(PLAIN | {"rating": [3.67] * 3 + [3.0] * 3}))
    read(EXPORTS["sub-ratings"])
    assert 'passed over "Food Score" (--rating-col)' in caplog.text


def test_flags_take_dotted_paths_and_objects(read):
    flags = {"user_col": "author", "product_col": "author.location.name", "text_col": "reply.text"}
    found = values(read(EXPORTS["nested objects"], **flags))
    assert (found["user"], found["product"][0], found["text"][0][:9]) == (USERS, "Leeds", "Thank you")
    keyed = json.dumps({product: by_product(product) for product in BOTH})
    assert values(read(keyed, product_col="key")) == PLAIN | {"date": DAYS}


def test_objects_in_a_frame_or_in_parquet_keep_long_ids(tmp_path):
    frame = pd.DataFrame({"author": [{"id": 1234567890123456789}, {"id": None}], "rating": 4, "text": "Fine"})
    frame.to_parquet(tmp_path / "r.parquet")
    for source in (frame, tmp_path / "r.parquet"):
        assert values(load_reviews(source))["user"] == ["1234567890123456789", ""]


def test_a_title_joins_the_text_unless_the_text_is_named(read):
    content = table(PLAIN | {"Review Title": TITLES})
    assert values(read(content))["text"] == TITLED
    assert summarize(read(content))["columns"]["text"] == ["Review Title", "text"]
    assert values(read(content, text_col="text"))["text"] == TEXTS
    assert values(read(content, text_col=["review title", "text"]))["text"] == TITLED
    assert values(read(table(PLAIN | {"Pros": TITLES, "Cons": TEXTS}, ["text"])))["text"] == TITLED


def test_conventions_can_turn_off_titles_and_placeholders(read):
    content = table(PLAIN | {"title": TITLES, "user": "Anonymous"})
    found = values(read(content, Conventions(titles=False, placeholders=False)))
    assert (found["text"], found["user"]) == (TEXTS, ["Anonymous"] * 6)


def test_placeholder_names_are_nobody(read):
    names = ["Amazon Customer", "anonymous", "A Google user", "[deleted]", "NA", "new-user"]
    assert values(read(table(PLAIN | {"user": names})))["user"] == ["", "", "", "", "NA", "new-user"]


def test_stars_without_text_or_ids_are_reviews_and_their_sum_is_not(read):
    reviews = read("rating,text\n5,\n2,Average\n3,\n10,\n")
    assert (values(reviews)["rating"], reviews.skipped) == ([5, 2, 3], {"a total, not a review": 1})
    assert values(read("rating,text\n5,\n2,Average\n3,\n"))["rating"] == [5, 2, 3]


def test_true_and_false_are_two_classes(read):
    content = table(PLAIN | {"voted_up": [stars > 2 for stars in STARS]}, ["rating"])
    assert values(read(content, rating_col="voted_up"))["rating"] == [1, 0, 1, 0, 1, 1]


def test_an_unknown_scale_of_words_needs_its_order(read):
    words = "Dire,Meh,So-so,Nice,Wow"
    for skip in (False, True):
        with pytest.raises(DataError, match="--rating-order") as raised:
            read(rated(words), skip_bad_rows=skip)
        assert "--skip-bad-rows" not in str(raised.value)
    assert values(read(rated(words), rating_order=words.lower()))["rating"] == STARS
    with pytest.raises(UsageError, match="different answers"):
        ReadOptions(rating_order="Good,good")


def test_a_later_file_keeps_the_scale_of_the_first(read):
    few = table({"rating": ["Good", "Poor"], "text": "Fine"})
    for words, good in (("Poor,Fair,Good,Very good,Excellent", 3), ("Very poor,Poor,Fair,Good,Excellent", 4)):
        assert values(read(few, read(rated(words)).conventions))["rating"][0] == good


@pytest.mark.parametrize(
    ("ratings", "code"),
    [
        ("0 1 3 5", "0"),
        ("-1 1 3 5", "-1"),
        ("-1 0 5 10", "-1"),
        ("99 1 5 10", "99"),
        ("55 " + "1 2 3 4 5 " * 120, "55"),
        ("0 1 5 10", ""),
        ("-1 0 1", ""),
    ],
    ids=range(7),
)
def test_a_code_for_not_rated_stops_the_run(read, ratings, code):
    content = table({"rating": ratings.split(), "text": "Fine"})
    assert not read(content, unrated="none" if code else None).skipped
    if code:
        with pytest.raises(DataError, match=f"pass --unrated {code}. "):
            read(content)
        assert read(content, unrated=float(code)).skipped == {"no rating": 1}


def test_an_ambiguous_date_under_an_unusual_name_costs_no_file(read, caplog):
    content = table(PLAIN | {"Posted on": "01/02/1970"}, ["date"])
    assert summarize(read(content))["dated"] == 0 and "--date-order" in caplog.text
    assert values(read(content, date_order="day-first"))["date"] == [31] * 6


def test_a_month_is_its_first_day(read):
    assert values(read(dated("Stayed in %B %Y")))["date"] == [DAYS[0] - 12] * 6


@given(st.permutations(range(7)))
def test_the_order_of_the_columns_does_not_matter(order):
    frame = pd.read_csv(io.StringIO(EXPORTS["a store's scraper"]))
    assert values(load_reviews(frame.iloc[:, order])) == PLAIN | {"date": DAYS}


def test_a_nearly_empty_column_yields_to_a_filled_one(read):
    rare = ["Mostly fine"] + [""] * 23
    columns = {"customer_id": rare, "reviewer_name": USERS * 4, "rating": STARS * 4, "comments": rare}
    found = values(read(table(columns | {"likedText": TITLES * 4, "dislikedText": TEXTS * 4})))
    assert (found["user"], found["text"]) == (USERS * 4, [f"Mostly fine\n{TITLED[0]}", *(TITLED * 4)[1:]])


def test_a_score_that_is_always_zero_is_no_rating(read):
    columns = {"Score": 0, "How would you rate it?": STARS * 4, "Tell us more": TEXTS * 4}
    assert values(read(table(columns)))["rating"] == STARS * 4


def test_a_stamp_on_every_row_is_no_answer_and_a_date_may_have_hard_spaces():
    answers = ["Parking", "Prices", "parking", "The queue", "Nothing at all", "Faster delivery"] * 2
    given = {"Date": "5\u00a0août\u00a02024", "Rating": [1, 2] * 6, "What could we improve?": answers}
    found = load_reviews(pd.DataFrame(given | {"Remarks": "checked"})).table
    assert found["text"].tolist() == answers and set(found["date"]) == {19_940}
