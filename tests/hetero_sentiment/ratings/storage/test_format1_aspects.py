import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, tokens
from hetero_sentiment.ratings.storage.format1_opinions import VocabularyWithoutIdioms
from hetero_sentiment.ratings.storage.format1_passages import passages

VOCABULARY = Vocabulary(
    {"battery": ["battery", "batteries", "battery life"], "screen": ["screen"], "life": ["life"]}
)


def said(text):
    words, names = tokens(text), list(VOCABULARY.variants)
    found = passages(words, list(VOCABULARY.find(words)))
    return {names[mention.aspect]: " ".join(words[at] for at in passage) for mention, passage in found}


def test_an_idiom_is_no_mention():
    texts = ["Not my cup of tea", "Tea", "It smells of tea"]
    assert VocabularyWithoutIdioms({"tea": ["tea"]}).matrix(texts).toarray().tolist() == [[0], [1], [1]]


@pytest.mark.parametrize(
    ("text", "battery", "screen"),
    [
        ("Great battery, awful screen", "great battery", "awful screen"),
        ("The battery is great but the screen isn’t.", "the battery is great", "the screen isn't"),
        ("While the battery is weak, the screen is sharp", "the battery is weak", "the screen is sharp"),
        ("Good battery with a dim, blurry screen", "good battery", "a dim , blurry screen"),
        ("Battery: fine\nScreen: bad", "battery : fine", "screen : bad"),
        (
            "The screen is big, bright and sharp. Poor battery",
            "poor battery",
            "the screen is big , bright and sharp",
        ),
        ("Fine battery; the screen is big but dim", "fine battery", "the screen is big but dim"),
    ],
)
def test_each_aspect_gets_its_own_words(text, battery, screen):
    assert said(text) == {"battery": battery, "screen": screen}


@pytest.mark.parametrize("text", ["the screen and the battery are awful", "awful screen and battery"])
def test_two_aspects_can_share_an_opinion(text):
    assert said(text) == {"battery": text, "screen": text}


@given(st.lists(st.sampled_from(["battery", "life", "screen", "but", ",", ".", "the", "ok", "\n", "İ"])))
def test_every_mention_lies_in_its_passage(words):
    words = tokens(" ".join(words))
    mentions = list(VOCABULARY.find(words))
    found = list(passages(words, mentions))
    assert [mention for mention, _ in found] == mentions
    assert all(mention.start in passage and mention.end - 1 in passage for mention, passage in found)
