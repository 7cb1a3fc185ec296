import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hetero_sentiment import UsageError
from hetero_sentiment.graph import build_graph, dgl

COLUMNS = ["user", "product", "rating", "split"]
ROWS = [("ann", "x", 5, "train"), ("ann", "y", 1, "train"), ("bo", "x", 2, "dev"), ("", "z", 3, "test")]


def table(rows):
    return pd.DataFrame(rows, columns=COLUMNS).assign(text=[f"Review number {n}" for n in range(len(rows))])


def named(graph, relation):
    source, _, target = graph.dgl.to_canonical_etype(relation)
    ends = zip(*graph.dgl.edges(etype=relation), strict=True)
    return [(graph.ids[source][a], graph.ids[target][b]) for a, b in ends]


def test_edges_carry_the_tables_ids_ratings_and_splits():
    graph = build_graph(table(ROWS).drop(columns="text"))
    data = graph.dgl.edges["writes"].data
    found = zip(named(graph, "writes"), data["rating"].tolist(), data["split"].tolist(), strict=True)
    assert sorted(
        (*pair, rating, ["train", "dev", "test"][split]) for pair, rating, split in found
    ) == sorted(ROWS)
    assert named(graph, "reviewed_by") == [pair[::-1] for pair in named(graph, "writes")]
    assert named(graph, "writes") == list(zip(graph.reviews["user"], graph.reviews["product"], strict=True))


def test_attributes_are_nodes_from_a_side_table_or_a_column():
    products = pd.DataFrame({"id": ["x", "y", "y"], "Genre": ["Drama; War", "drama", "Noir"]})
    reviews = table(ROWS).assign(country=["NO", "", "PE", "PE"])
    graph = build_graph(reviews, product_attributes=["genre"], products=products, user_attributes="country")
    assert sorted(named(graph, "has_genre")) == [("x", "Drama"), ("x", "War"), ("y", "Drama"), ("y", "Noir")]
    assert sorted(named(graph, "country_of")) == [("NO", "ann"), ("PE", ""), ("PE", "bo")]


def test_a_block_has_the_callers_features_and_each_reviews_place():
    graph = build_graph(table(ROWS))
    graph.dgl.nodes["user"].data["number"] = torch.arange(len(graph.ids["user"]))
    (batch,) = graph.batches("dev", fanouts=[-1, -1])
    assert batch.blocks[-1].dstnodes["user"].data["number"][batch.rows["user"]].equal(batch.users)
    assert [graph.ids["user"][batch.users], batch.ratings.item()] == ["bo", 2]
    assert batch.blocks[-1].edges["writes"].data["rating"].tolist() == [5]
    with pytest.raises(UsageError, match="train, dev, test"):
        graph.batches("valid")


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abc"),
            st.sampled_from("xyz"),
            st.integers(1, 3),
            st.sampled_from(["train", "dev"]),
        ),
        max_size=20,
    ),
    st.sampled_from(["train", "dev"]),
)
def test_no_block_holds_a_held_out_review_or_a_pair_of_its_batch(rows, split):
    graph = build_graph(
        table([("a", "x", 1, "train"), ("a", "x", 2, "dev"), *rows]).assign(brand="k"),
        product_attributes="brand",
    )
    seen = []
    for batch in graph.batches(split, fanouts=[-1, 2], batch_size=2, seed=0):
        own = graph.reviews.iloc[batch.edges]
        seen += batch.edges.tolist()
        assert batch.ratings.tolist() == own["rating"].tolist()
        for data in (block.edges[name].data for block in batch.blocks for name in ("writes", "reviewed_by")):
            read = graph.reviews.iloc[data[dgl.EID]]
            assert set(read["split"]) <= {"train"} and data["rating"].tolist() == read["rating"].tolist()
            assert not set(read["user"] + read["product"]) & set(own["user"] + own["product"])
    assert sorted(seen) == graph.reviews.index[graph.reviews["split"] == split].tolist()
