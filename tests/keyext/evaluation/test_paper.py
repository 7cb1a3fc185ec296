import json

import pytest

from hsent_core.encoder import Encoder
from keyext import DataError, Document, UsageError, evaluate
from keyext.documents import as_document
from keyext.evaluation import paper
from keyext.methods import METHODS, unsupervised

TAGGED = {
    "text": "unused",
    "tokens": [["Bigger", "aardvarks"], ["Other", "red", "cats", "see", "red", "cats", "."]],
    "tags": [["JJR", "NNS"], ["JJ", "JJ", "NNS", "VBP", "JJ", "NNS", "."]],
    "keyphrases": ["red cat", "dog"],
}


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Encoder(tiny_encoder)


def prepare(record, encoder):
    return next(paper.prepare([as_document(record)], encoder))


def test_repeats_count_again_and_f1_is_a_mean_over_documents():
    documents = [Document("", keyphrases=("cats", "dogs", "real-time")), Document("", keyphrases=("fish",))]
    scores = paper.f1_scores(documents, [["Cat", "cats", "real time", "cow", "hen", "dog"], []])
    assert scores["f1@5"] == pytest.approx((2 * 2 / (5 + 3) + 0) / 2)
    assert (scores["precision@10"], scores["recall@10"]) == pytest.approx((3 / 6 / 2, 3 / 3 / 2))


def test_given_tags_decide_the_candidates_and_only_some_methods_repeat_them(encoder):
    analysis, windows = prepare(TAGGED, encoder)
    assert analysis.words.highlight == 2
    listed = {
        name: sorted(paper.ranking(unsupervised(name, encoder), analysis, windows))
        for name in ("jointgl", "sifrank")
    }
    assert listed == {"jointgl": ["aardvarks", "red cats", "red cats"], "sifrank": ["aardvarks", "red cats"]}


def test_a_word_is_the_mean_of_its_pieces(encoder):
    _, (window,) = prepare(TAGGED, encoder)
    (pieces,) = next(encoder.windows_many(["Bigger aardvarks Other red cats see red cats ."]))
    assert len(window.vectors) == 9 < len(pieces.vectors)
    assert window.vectors[1] == pytest.approx(pieces.vectors[1:-7].mean(0), abs=1e-5)


def test_nothing_past_510_word_pieces_is_read(encoder):
    analysis, _ = prepare("We saw a cat. " * 101 + "We saw a dog. We saw a bird.", encoder)
    assert len(analysis.words.keys) == 510 and [c.key for c in analysis.candidates] == ["cat", "dog"]


def test_every_method_can_be_scored_from_a_file(tmp_path, tiny_encoder):
    records = [TAGGED, {"text": "", "keyphrases": ["cat"]}]
    (tmp_path / "t.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    result = evaluate(tmp_path / "t.jsonl", METHODS[1:], protocol="paper", encoder=tiny_encoder)["methods"]
    result |= evaluate(tmp_path / "t.jsonl", protocol="paper")["methods"]
    for method, scores in result.items():
        assert scores["recall@5"] == (0.5 if method.startswith(("hguke", "jointgl")) else 0.25)


def test_what_the_protocol_cannot_honour_is_refused(encoder):
    with pytest.raises(UsageError, match="takes no diversity"):
        evaluate([TAGGED], protocol="paper", diversity=0.3)
    with pytest.raises(UsageError, match="Choose strict or paper"):
        evaluate([TAGGED], protocol="loose")
    with pytest.raises(DataError, match='one of "tags" for each'):
        prepare({**TAGGED, "tags": [["NN"]]}, encoder)


def test_a_title_is_read_only_where_it_is_a_part_of_the_text(tmp_path, caplog, tiny_encoder):
    def recall(data, **options):
        result = evaluate(data, "tfidf", protocol="paper", encoder=tiny_encoder, **options)
        return result["methods"]["tfidf"]["recall@5"]

    (tmp_path / "1.abstr").write_text("On cats\nWe saw a dog.")
    (tmp_path / "1.uncontr").write_text("cats")
    (table := tmp_path / "t.csv").write_text("title,text,keyphrases\nOn cats,We saw a dog.,cats\n")
    assert recall(tmp_path) == recall(table, text_col=["title", "text"]) == 1 and not caplog.text
    assert recall(table) == 0 and "--text-col title --text-col text" in caplog.text
