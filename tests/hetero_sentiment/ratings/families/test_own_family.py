"""The examples' families, which stand outside the package."""

import ast
import pickle
from pathlib import Path

import pytest

from examples.chim import Chim
from examples.iupc import Iupc
from examples.relation_attention import RelationAttention
from hetero_sentiment import RatingModel, UsageError, train
from hetero_sentiment.ratings import Family


@pytest.mark.parametrize("family", [RelationAttention, Iupc, Chim])
def test_it_learns_and_opens_only_with_its_code(family, reviews, tiny_encoder, tmp_path):
    config = {"encoder": tiny_encoder, "epochs": 5, "batch_size": 16}
    model = train(reviews, family=family, config=config, out=tmp_path / "model", device="cpu")
    dev = model.metrics["dev"]
    assert dev["nll"] < dev["majority"]["nll"] and sum(row["n"] for row in dev["by_user_degree"]) == dev["n"]
    with pytest.raises(UsageError, match=rf"load\(folder, family={family.__name__}\)"):
        RatingModel.load(tmp_path / "model")
    with pytest.raises(UsageError, match="another network"):
        RatingModel.load(tmp_path / "model", family=Iupc if family is Chim else Chim)
    for again in (
        RatingModel.load(tmp_path / "model", family=family, device="cpu"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert again.predict(reviews[:9])["expected"].tolist() == pytest.approx(
            model.predict(reviews[:9])["expected"].tolist(), abs=1e-5
        )
    user = reviews["user"][0]
    assert user in model.embed("user").index and user not in model.forget(user=user).embed("user").index


def test_its_blocks_have_the_attributes_relations(reviews):
    branded = reviews.assign(brand=reviews["product"].str[-1])
    model = train(branded, family=RelationAttention, product_attributes="brand", without="text", epochs=1)
    assert "brand_of" in model._predictor.network.send


@pytest.mark.parametrize("name", ["relation_attention", "iupc", "chim"])
def test_an_example_uses_only_public_names(name):
    tree = ast.parse((Path(__file__).parents[4] / "examples" / f"{name}.py").read_text())
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    ours = {module for module in modules if module.startswith(("hetero", "hsent"))}
    assert ours == {"hetero_sentiment", "hetero_sentiment.graph", "hetero_sentiment.ratings"}


@pytest.mark.parametrize("family", [Family, "fast"])
def test_what_is_no_family_is_refused(family, reviews):
    with pytest.raises(UsageError, match="subclass of Family"):
        train(reviews, family=family)
