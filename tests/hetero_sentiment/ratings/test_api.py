import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from hetero_sentiment import DataError, RatingModel, ReadOptions, UsageError, train

NEW = pd.DataFrame({"user": ["newcomer"], "product": ["demo-laptop-00"], "text": ["The screen is fine."]})


def test_predict_keeps_every_row_and_column(model):
    table = pd.DataFrame(
        {"User": ["007", None, "NA"], "asin": ["x", "y", None], "review": ["Wonderful!", None, "Awful."]},
        index=[7, 7, 2],
    )
    found = model.predict(table)
    pd.testing.assert_frame_equal(found[table.columns], table)
    assert list(found.columns[3:]) == ["predicted", "expected", "p_1", "p_2", "p_3", "p_4", "p_5"]
    shares = found.filter(regex="^p_").to_numpy()
    np.testing.assert_allclose(found["expected"], shares @ [1, 2, 3, 4, 5], atol=1e-5)
    assert found["predicted"].tolist() == (shares.argmax(1) + 1).tolist()
    assert model.predict(found)["input_expected"].tolist() == found["expected"].tolist()


def test_a_row_gets_the_same_answer_alone_as_in_a_batch(model, reviews):
    alone = [model.predict(reviews[row : row + 1])["expected"].item() for row in range(10)]
    np.testing.assert_allclose(model.predict(reviews)["expected"][:10], alone, atol=1e-5)


def test_a_review_in_the_graph_does_not_see_its_own_rating(model, reviews):
    own = reviews[:1]
    low, high = (model.update(own.assign(rating=rating)) for rating in (1, 5))
    pd.testing.assert_frame_equal(low.predict(own), high.predict(own), atol=1e-6, rtol=0)
    another = own.assign(product="another")
    assert low.predict(another)["expected"].item() < high.predict(another)["expected"].item()


def test_update_is_used_at_once_and_leaves_the_old_model_alone(model):
    before = model.predict(NEW)["expected"].item()
    harsh = pd.DataFrame(
        {"user": "newcomer", "product": list("abcdefgh"), "text": "It is great.", "rating": 1}
    )
    updated = model.update(harsh)
    assert updated.predict(NEW)["expected"].item() < before - 0.3
    assert model.predict(NEW)["expected"].item() == before
    assert repr(updated.update(harsh)) == repr(updated) == "<RatingModel: fast, 488 reviews in its graph>"


def test_update_keeps_held_out_reviews_honest(model, reviews):
    assert model.update(reviews).evaluate(reviews)["nll"] == pytest.approx(model.metrics["test"]["nll"])
    added = reviews[reviews["split"] == "test"][:10].drop(columns="split")
    assert model.update(added).evaluate(reviews)["n"] == 50


def test_update_refuses_what_it_cannot_use(model, train_small):
    with pytest.raises(DataError, match="rating 7, which is not on the model's scale"):
        model.update(NEW.assign(rating=7))
    with pytest.raises(UsageError, match="with its graph"):
        train_small(without=["graph"], epochs=1).update(NEW.assign(rating=3))


def test_the_text_is_learnt_without_ids_or_with_placeholders(train_small, reviews):
    texts = reviews[["rating", "text", "split"]]
    for data, without in ((texts, ["graph"]), (texts.assign(user="x", product="y"), [])):
        result = train_small(data, without=without, epochs=4).evaluate(data)
        assert result["nll"] < result["majority"]["nll"] - 0.1


def test_a_review_in_both_train_and_test_is_not_scored(train_small, reviews):
    long = reviews[3:4].assign(text="word " * 30)
    table = pd.concat([reviews, long, reviews[:3].assign(split="test"), long.assign(user="x", split="test")])
    model = train_small(table, without=["text"], epochs=1)
    assert model.metrics["test"]["n"] == model.evaluate(table)["n"] == 60


def test_texts_and_records_are_predicted_like_a_frame(model_folder, caplog):
    model, texts = RatingModel.load(model_folder), ["Superb screen.", "Awful.", None]
    expected = model.predict(pd.DataFrame({"text": texts}))["expected"].tolist()
    for data in (
        texts,
        iter(texts),
        pd.Series(texts, [7, 8, 9], name="x"),
        [{"text": text} for text in texts],
    ):
        assert model.predict(data)["expected"].tolist() == expected
    assert list(model.predict(pd.Series(texts, [7, 8, 9])).index) == [7, 8, 9]
    assert not caplog.records
    assert model.predict(NEW.iloc[0].to_dict()).equals(model.predict(NEW.to_dict("records")))
    assert caplog.text.count("first 1 users are all unknown") == 1
    with pytest.raises(DataError, match=r'pass a list: predict\(\["Superb'):
        model.predict("Superb screen. " * 40)
    with pytest.raises(UsageError, match="must be a text"):
        model.predict([1, 2])


def test_a_model_remembers_its_columns(reviews, tiny_encoder, tmp_path):
    names = {"user": "Wer", "product": "Was", "rating": "Note", "text": "Bericht"}
    read = ReadOptions(**{f"{role}_col": name for role, name in names.items()})
    renamed = reviews.rename(columns=names).assign(comment="Sent from my phone.")
    train(renamed, read=read, encoder=tiny_encoder, epochs=1, device="cpu", out=tmp_path / "model")
    model = RatingModel.load(tmp_path / "model", device="cpu")
    assert model.evaluate(renamed)["nll"] == pytest.approx(model.metrics["test"]["nll"])
    assert model.predict(renamed[:5])["expected"].equals(model.predict(reviews[:5])["expected"])


def test_a_model_that_has_predicted_can_be_copied_and_sent_away(train_small, reviews):
    model = train_small(reviews[:60], preset="best", epochs=1, max_tokens=16)
    expected, sent = model.predict(reviews[:5]), pickle.dumps(model)
    assert copy.deepcopy(model).predict(reviews[:5]).equals(expected)
    del model  # With it goes the folder of its fine-tuned encoder.
    gc.collect()
    pd.testing.assert_frame_equal(pickle.loads(sent).predict(reviews[:5]), expected)


def test_threads_get_the_answers_of_one(model_folder, reviews):
    model, rows = RatingModel.load(model_folder), [reviews[row : row + 1] for row in range(24)]
    with ThreadPoolExecutor(8) as pool:
        found = pd.concat(pool.map(model.predict, rows))
    pd.testing.assert_frame_equal(found, pd.concat(map(model.predict, rows)))
