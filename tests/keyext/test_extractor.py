import itertools
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unicodedata import normalize

import pandas as pd
import pytest
import threadpoolctl
from hypothesis import given
from hypothesis import strategies as st

from hsent_core.encoder import Encoder
from hsent_core.errors import DataError, UsageError
from keyext import Document, KeyphraseExtractor, Span
from keyext.documents import MAX_CHARACTERS
from keyext.text import token_vectors, words


def texts(phrases):
    return [phrase.text for phrase in phrases]


def rank(text, top=15, **options):
    return texts(KeyphraseExtractor(ranker="light", **options).rank(text, top=top))


@pytest.mark.parametrize("ranker", ["default", "light"])
def test_each_shipped_ranker_finds_what_an_article_is_about(ranker, article):
    phrases = KeyphraseExtractor(ranker=ranker).rank(article)
    assert {"heat pump", "cold climates", "coefficient of performance", "gas boiler"} <= set(texts(phrases))
    scores = [phrase.score for phrase in phrases]
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] < scores[0] < 1


@pytest.mark.xfail(strict=True, reason="The default puts a term that has an acronym just above the subject")
def test_the_subject_of_an_article_comes_first(article, monkeypatch):
    monkeypatch.setattr("keyext.extractor.Encoder", partial(Encoder, precision="float32", device="cpu"))
    assert KeyphraseExtractor().rank(article)[0].text == "heat pump"


def test_styles_differ_in_the_length_of_their_phrases(article):
    def words(style):
        return len(" ".join(texts(KeyphraseExtractor(style=style).rank(article, top=30))).split())

    assert words("tags") < words("keywords") < words("phrases")


def test_an_acronym_and_a_bare_head_rank_with_their_full_names(default):
    text = (
        "We use the Mozilla Public License. The License covers each file, and the License is short. "
        "A graphics processing unit (GPU) draws the page. Every GPU is fast, and a GPU is cheap."
    )
    found = [{text[s.start : s.end] for s in phrase.spans} for phrase in default.rank(text, top=50)]
    assert {"Mozilla Public License", "License"} in found and {"graphics processing unit", "GPU"} in found
    assert {"License"} not in found and {"GPU"} not in found


def test_a_place_is_not_merged_with_a_part_of_it(default):
    text = (
        "Trade grew last year, and prices fell.\n\nMuch of it went to Europe. Little went to Eastern Europe."
    )
    assert {"Europe", "Eastern Europe"} <= set(texts(default.rank(text, top=50)))


def test_inflections_rank_once_with_every_occurrence():
    text = "A heat pump is quiet. Heat pumps are cheap, and the big heat pump is best."
    phrases = KeyphraseExtractor("tfidf").rank(text, title="On heat-pumps")
    (pump,) = [phrase for phrase in phrases if "pump" in phrase.text and "big" not in phrase.text]
    assert pump.spans == (
        Span("title", 3, 13),
        Span("text", 2, 11),
        Span("text", 22, 32),
        Span("text", 56, 65),
    )


PARTS = [
    "heat pump",
    "Cafe\u0301 owner",
    "שוק ההון",
    "😀",
    "👩‍👩‍👧",
    "İstanbul",
    "the",
    "of",
    "is",
    "x-ray",
    "ﬁle",
    "[3]",
]
GAPS = [" ", " ", " ", ". ", ", ", "\n", "\r\n", "\n\n", "\t", "\u00a0", "\u200f", " **", "\ud83d", ""]
MIXED = st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from(GAPS)), max_size=25).map(
    lambda pairs: "".join(itertools.chain(*pairs))
)


@pytest.mark.parametrize("extractor", ["default", "format_1", "light"])
def test_spans_spell_their_phrase_in_any_script(extractor, request):
    extractor = request.getfixturevalue(extractor)
    key = extractor.key

    @given(MIXED | st.text(), st.none() | MIXED)
    def check(text, title):
        document = Document(text, title)
        for phrase in extractor.rank(text, title, top=50):
            found = [" ".join(getattr(document, s.field)[s.start : s.end].split()) for s in phrase.spans]
            assert phrase.text in found and len(set(map(key, found))) == 1
            assert 0 <= phrase.score <= 1

    check()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", []), (" \n", []), ("?!", []), ("Go away quickly.", []), ("photosynthesis", ["photosynthesis"])],
)
def test_scant_text_gives_what_there_is(default, text, expected):
    assert texts(default.rank(text, top=1000)) == expected


def test_a_title_alone_is_ranked(default):
    assert default.rank("", title="Solar panels")[0].spans == (Span("title", 0, 12),)


def test_a_document_gets_the_same_result_alone_as_in_a_batch(default, article):
    documents = [*article.split("\n\n"), "", article]
    assert list(default.rank_many(documents)) == [default.rank(text) for text in documents]


def test_layout_changes_offsets_only(default, article):
    def scored(text):
        return [(phrase.text, phrase.score) for phrase in default.rank(text)]

    unwrapped = re.sub(r"(?<!\n)\n(?!\n)", " ", article)
    assert scored(article.replace("\n", "\r\n")) == scored(unwrapped) == scored(article)


def test_rank_many_is_lazy(light):
    assert texts(next(light.rank_many(itertools.repeat("cats")))) == ["cats"]


ENDING = (
    "A molten salt battery can store the surplus. Each molten salt battery is sealed. The town "
    "bought a molten salt battery last year, and the molten salt battery has worked well.\n\n"
)


def test_a_late_phrase_is_found_among_filler_on_the_main_subject(default, article):
    filler = "\n\n".join(
        f"{part} We noted item{n} and sample{n}." for n, part in enumerate(article.split(". ") * 6)
    )
    text = f"{filler}\n\n{ENDING * 6}"
    (battery,) = [phrase for phrase in default.rank(text) if phrase.text == "molten salt battery"]
    assert len(battery.spans) == 24 and battery.spans[0].start > 0.8 * len(text) > 10_000


def test_a_phrase_of_the_last_third_is_found(default, article, monkeypatch):
    filler = "\n\n".join(f"On day {n} we came back, and it was as cold as ever." for n in range(200))
    text = f"{article}\n\n{filler}\n\n{ENDING * 3}"
    phrases = default.rank(text)
    (battery,) = [phrase for phrase in phrases if phrase.text == "molten salt battery"]
    assert len(battery.spans) == 12 and battery.spans[0].start > 0.8 * len(text) > 10_000
    monkeypatch.setattr(token_vectors, "_LONGEST_ENCODED_AHEAD", 0)  # As a book is read.
    assert default.rank(text) == phrases


@pytest.mark.parametrize("ranker", ["default", "light"])
def test_cuts_of_one_phrase_do_not_crowd_the_list(ranker, request):
    found = texts(request.getfixturevalue(ranker).rank("It poured a hazy yellow body with a white cap."))
    assert sum("body" in phrase for phrase in found) == sum("cap" in phrase for phrase in found) == 1


@pytest.mark.parametrize(("ranker", "some"), [("default", 0.6), ("light", 0.4)])
def test_diversity_spreads_the_list(ranker, some, article):
    def repeated_words(diversity):
        phrases = KeyphraseExtractor(ranker=ranker, diversity=diversity).rank(article)
        words = " ".join(texts(phrases)).split()
        return len(words) - len(set(words))

    assert repeated_words(0) > repeated_words(some) >= repeated_words(1) == 0


def test_stop_phrases_match_in_any_case_and_inflection(article):
    found = rank(article, 200, stop_phrases=["HEAT PUMPS", "Climate"])
    assert not any("pump" in phrase or "climate" in phrase.lower() for phrase in found)
    assert any("heat exchanger" in phrase for phrase in found)


def test_own_candidates_are_the_only_ones_whatever_their_tags(article):
    phrases = ["Gas Boilers", "boiler", "starting and stopping", "unicorn"]
    assert set(rank(article, phrases=phrases)) == {"gas boiler", "boiler", "starting and stopping"}
    assert rank(article, phrases=[]) == []


def test_seed_terms_pull_up_phrases_by_words_or_by_meaning(default, article):
    assert "borehole" not in rank(article) and "borehole" in rank(article, 3, seeds=["boreholes"])
    steered = KeyphraseExtractor(seeds="greenhouse pollution").rank(article, top=7)
    assert "carbon emissions" in texts(steered) and "carbon emissions" not in texts(
        default.rank(article, top=7)
    )


@pytest.mark.parametrize(("low", "high"), [(1, 1), (2, 2), (3, 4)])
def test_length_limits(article, low, high):
    found = rank(article, 10, min_words=low, max_words=high)
    assert len(found) == 10 and all(low <= len(phrase.split()) <= high for phrase in found)


def test_french():
    text = (
        "La banque centrale européenne relève ses taux\n\nLa banque centrale européenne a relevé jeudi "
        "ses taux directeurs pour freiner l'inflation. Les taux directeurs pèsent sur le marché immobilier."
    )
    found = texts(KeyphraseExtractor(lang="fr").rank(text, top=6))
    assert {"banque centrale européenne", "taux directeurs", "inflation"} <= set(found)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "Offshore wind farms need naïve planners. The café's résumé says so, as does the exposé."),
        (
            "fr",
            "L'activité économique a été freinée. Les sociétés européennes ont créé des métiers à Orléans.",
        ),
    ],
)
def test_accents_apart_from_their_letters_change_only_the_offsets(lang, text):
    extractor, apart = KeyphraseExtractor(lang=lang), normalize("NFD", text)
    joined, found = extractor.rank(text), extractor.rank(apart)
    assert [normalize("NFC", phrase.text) for phrase in found] == texts(joined)
    assert [phrase.score for phrase in found] == pytest.approx([phrase.score for phrase in joined])
    assert [apart[phrase.spans[0].start : phrase.spans[0].end] for phrase in found] == texts(found)


def test_an_extractor_can_be_sent_to_another_process(article):
    extractor = KeyphraseExtractor(ranker="light", stop_phrases=iter(["gas"]), seeds=["frost"], max_words=2)
    assert pickle.loads(pickle.dumps(extractor)).rank(article) == extractor.rank(article)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "Choose from fitted, hguke"),
        ({"ranker": "sports"}, "no file, nor one of default, default-multilingual, light"),
        ({"ranker": "science"}, "no longer shipped. Pass --style phrases instead.*still opens"),
        ({"style": "haiku"}, "Choose from tags, keywords, phrases"),
        ({"ranker": "light", "style": "tags"}, "Leave out --style"),
        ({"method": "hguke", "style": "tags"}, "has no styles"),
        ({"method": "hguke", "ranker": "light"}, "takes no ranker"),
        ({"encoder": "bert-base-uncased"}, "fitted with sentence-transformers/all-MiniLM-L6-v2, not bert"),
        ({"ranker": "light", "encoder": "bert-base-uncased"}, "fitted with no encoder"),
        ({"ranker": "light", "lang": "fr"}, "leave out --ranker"),
        ({"method": "tfidf", "lang": "de"}, "English words only"),
        ({"ranker": "light", "candidates": "verbs"}, "Choose from pattern"),
        ({"diversity": float("nan")}, "from 0 to 1"),
        ({"min_words": 3, "max_words": 2}, "from 3 to 2 words"),
    ],
)
def test_wrong_options_name_the_remedy(options, message):
    with pytest.raises(UsageError, match=message):
        KeyphraseExtractor(**options)


def test_wrong_documents_are_refused(light):
    with pytest.raises(DataError, match="not float"):
        light.rank(1.5)
    with pytest.raises(DataError, match="over the limit of 10,000,000"):
        light.rank("a" * (MAX_CHARACTERS + 1))
    with pytest.raises(DataError, match='"text" field'):
        list(light.rank_many([{"body": "cats"}]))
    with pytest.raises(UsageError, match="one string"):
        light.rank_many("cats")
    with pytest.raises(UsageError, match="at least 1"):
        light.rank("cats", top=0)


def test_a_table_is_not_taken_for_its_column_names(light):
    with pytest.raises(UsageError, match="Pass one column"):
        light.rank_many({"text": ["cats"]})


def test_a_numbered_law_is_a_phrase_but_a_cross_reference_is_not():
    found = rank(
        "Courts read Section 230 widely, as Section 2.1 shows.", phrases=["Section 230", "Section 2.1"]
    )
    assert found == ["Section 230"]


def test_a_book_is_read_to_its_end(light, article):
    body = f"{article}\n\n" * (2_000_000 // len(article))
    (last,) = [
        p for p in light.rank(body + "Molten salt is hot.\n\n" * 2000, top=100) if p.text == "Molten salt"
    ]
    assert len(last.spans) == 2000 and last.spans[0].start == len(body)


@pytest.mark.parametrize("dtype", [object, "str", "string"])
def test_a_missing_cell_has_no_phrases(light, dtype):
    table = pd.DataFrame(
        {"text": ["cats", None], "title": [None, "dogs"], "keyphrases": [None, "x"]}, dtype=dtype
    )
    assert list(map(texts, light.rank_many(table["text"]))) == [["cats"], []]
    assert list(map(texts, light.rank_many(table.to_dict("records")))) == [["cats"], ["dogs"]]
    assert light.rank(table["text"][1], table["title"][0]) == []


def test_threads_share_an_extractor_that_has_seen_many_words(light, monkeypatch):
    monkeypatch.setattr(words, "_MOST_REMEMBERED", 0)
    documents = [f"The zorblat{n} engine is new. " * 20 for n in range(80)]
    alone = list(map(light.rank, documents))
    with threadpoolctl.threadpool_limits(2, "blas"), ThreadPoolExecutor(8) as threads:
        before = threadpoolctl.threadpool_info()
        assert list(threads.map(light.rank, documents)) == alone
        assert threadpoolctl.threadpool_info() == before


@pytest.mark.parametrize(
    ("text", "phrase", "source"),
    [
        ("The old filtra-\r\n  tion unit. A filtration unit.", "filtration unit", "filtra-\r\n  tion unit"),
        ("We met at a na&#xEF;ve caf&eacute; [1].", "naïve café", "na&#xEF;ve caf&eacute;"),
        (r"It rained.\n\nThe caf\u00e9 is shut.", "café", r"caf\u00e9"),
        ("A women 's shelter. The women&#39;s shelter.", "women's shelter", "women 's shelter"),
    ],
)
def test_a_repaired_phrase_points_at_the_original(light, text, phrase, source):
    (found,) = [p for p in light.rank(text, title="R&amp;D", top=50) if p.text == phrase]
    assert text[found.spans[0].start : found.spans[0].end] == source


def test_each_document_is_read_in_its_own_language(caplog):
    german = "Das Zimmer war sauber, aber das Frühstück kam leider viel zu spät."
    documents = [
        "The room was clean, but breakfast came far too late.",
        german,
        Document("Номер был чистым", id="d3"),
    ]
    english, found, unread = KeyphraseExtractor().rank_many(documents)
    assert found == KeyphraseExtractor(lang="de").rank(german) and "Frühstück" in [one.text for one in found]
    assert "breakfast" in [one.text for one in english] and not unread and "such as d3" in caplog.text
