from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from examples.relation_attention import RelationAttention
from hetero_sentiment.graph.attentive_sage import AttentiveSage
from hetero_sentiment.graph.attribute_nodes import review_codes
from hetero_sentiment.graph.averages import Averages
from hetero_sentiment.graph.blocks import Hops
from hetero_sentiment.graph.edges import SIDES, UNSEEN, Edges, node_ids
from hetero_sentiment.graph.heterograph import MENTIONS, REVIEWS, ReviewGraph, locate
from hetero_sentiment.graph.plain_sage import PlainSage
from hetero_sentiment.graph.sampling import MAX_NEIGHBOURS, Query, Sample, neighbourhood
from hetero_sentiment.graph.siblings import Siblings
from hetero_sentiment.ratings.families.presets import family_for
from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.scale import Scale

SCALE = Scale(np.array([1.0, 3.0]), np.array([0.5, 0.5]))  # Standardised, the ratings are -1 and 1.


def nodes(graph, *pairs):
    return locate(graph.ids, pd.DataFrame(pairs, columns=SIDES), np.arange(len(pairs), dtype=np.uint64))


def graph_of(rows, aspects=0):
    """From (user, product, rating). Fingerprints count up, so the graph keeps this order."""
    users, products, ratings = map(pd.Series, zip(*rows, strict=True))
    random, n = np.random.default_rng(0), len(rows)
    prints = np.arange(n, dtype=np.uint64)
    (users, user_ids), (products, product_ids) = node_ids(users, prints), node_ids(products, prints)
    edges = Edges(
        fingerprint=prints,
        user=users + 1,
        product=products + 1,
        day=random.uniform(0, 100, n),
        scores=random.normal(size=(n, 2)).astype(np.float32),
        topic=random.normal(size=(n, 3)).astype(np.float32) / 3,
        aspects=(mentions := sparse.csr_array(random.integers(0, 2, (n, aspects)).astype(np.float32))),
        polarity=-mentions,
        rating=np.array(ratings, float),
        attributes=np.zeros((n, 0), np.int32),
    )
    return ReviewGraph.build(edges, {"user": user_ids, "product": product_ids})


SMALL = [("ann", "x", 3), ("ann", "x", 1), ("ann", "y", 3), ("ann", "z", 3), ("bo", "x", 1)]


def test_each_review_is_an_edge_each_way():
    graph = graph_of(SMALL)
    assert set(graph.heterograph.canonical_etypes) == {
        ("user", "writes", "product"),
        ("product", "reviewed_by", "user"),
    }
    assert [part.tolist() for part in graph.heterograph.edges(etype="writes")] == [
        [1, 1, 1, 1, 2],
        [1, 1, 2, 3, 1],
    ]
    assert graph.degrees["user"].tolist() == [0, 4, 1]
    assert nodes(graph, ("new", "z"))["user"].tolist() == [UNSEEN]


def test_reviews_without_a_user_do_not_share_one():
    graph = graph_of([("", "x", 1), ("", "x", 3)])
    assert graph.degrees["user"].tolist() == [0, 1, 1]
    assert graph.degrees["product"].tolist() == [0, 2]


def test_averages_leave_out_the_pair_and_its_repeats():
    graph = graph_of(SMALL)
    pairs = nodes(graph, ("ann", "x"), ("ann", "new"), ("bo", "x"))
    profile = Averages(graph, SCALE).profile(pairs, "user")
    # Sums of the standardised ratings, over the degree and three phantom edges.
    np.testing.assert_allclose(profile[:, 0], [2 / 5, 2 / 7, 0])
    np.testing.assert_allclose(np.expm1(3 * profile[:, -1]), [2, 4, 0], atol=1e-5)


@pytest.mark.parametrize("sample", [None, Sample(fanout=10, seed=0)])
def test_each_review_loses_only_its_own_pair(sample):
    graph = graph_of(SMALL)
    near = neighbourhood(graph, REVIEWS["user"], graph.edges[[0, 2, 4]].pairs, sample)
    assert [near.review[near.target == row].tolist() for row in range(3)] == [[2, 3], [0, 1, 3], []]


def test_aspect_edges_of_the_pair_are_left_out_too():
    graph = graph_of([("ann", "x", 3), ("ann", "y", 1)], aspects=6)
    near = neighbourhood(graph, MENTIONS["user"], graph.edges[[0]].pairs, None)
    assert near.sources.tolist() == graph.edges.aspects[[1]].indices.tolist() != []


def test_a_huge_node_is_sampled_repeatably_and_capped():
    graph = graph_of([("bot", f"p{number}", 1) for number in range(5000)])
    pairs = nodes(graph, ("bot", "new"))
    first, again, other = (
        neighbourhood(graph, REVIEWS["user"], pairs, Sample(20, seed)).review.tolist() for seed in (1, 1, 2)
    )
    assert len(first) == 20
    assert first == again != other
    assert len(neighbourhood(graph, REVIEWS["user"], pairs, None).review) == MAX_NEIGHBOURS


def test_a_sampled_edge_stands_for_those_that_were_not_drawn():
    graph = graph_of([("bot", f"p{number}", 1) for number in range(60)])
    layer, states = AttentiveSage(own=1, source=1, content=1, likeness=1), []
    for sample in (None, Sample(5, 0)):
        near = neighbourhood(graph, REVIEWS["user"], nodes(graph, ("bot", "new")), sample)
        near.block.edata["content"] = near.block.edata["likeness"] = torch.ones(len(near.review), 1)
        states.append(layer(near.block, source=torch.ones(len(near.sources), 1), own=torch.ones(1, 1)))
    torch.testing.assert_close(*states)


def test_attentive_sage_is_a_weighted_shrunk_mean():
    graph = graph_of(SMALL)
    near = neighbourhood(graph, REVIEWS["user"], graph.edges[[0]].pairs, None)
    layer = AttentiveSage(own=1, source=1, content=1, likeness=1).requires_grad_(False)
    for parameter in (layer.attention.bias, layer.message.bias, *layer.conv.fc_self.parameters()):
        parameter.zero_()
    layer.message.weight.fill_(1)
    layer.conv.fc_neigh.weight.copy_(torch.eye(layer.width))
    near.block.edata["content"] = torch.tensor([[10.0], [20.0]])
    near.block.edata["likeness"] = torch.tensor([[1.0], [3.0]]).log()
    state = layer(near.block, source=torch.ones(2, 1), own=torch.ones(1, 1))
    assert state[0, 0].item() == pytest.approx((1 * 10 + 3 * 20) / (1 + 3 + 2))


def test_plain_sage_is_the_papers_equation():
    graph = graph_of(SMALL)
    sage = PlainSage(graph.sizes, width=4).requires_grad_(False)
    counts = torch.zeros(3, 4).index_put_(
        (torch.tensor([1, 1, 1, 1, 2]), torch.tensor([1, 1, 2, 3, 1])), torch.tensor(1.0), accumulate=True
    )
    users, products = sage.nodes["user"].weight, sage.nodes["product"].weight
    for layer in sage.layers:
        users, products = (
            (conv.fc_self(own) + conv.fc_neigh(links @ others / links.sum(1, True).clamp(1))).relu()
            for conv, own, links, others in [
                (layer["user"], users, counts, products),
                (layer["product"], products, counts.T, users),
            ]
        )
    found = sage(
        Hops(graph, 2, nodes=True, rated=False)(
            Query(graph.edges[:2].at(nodes(graph, ("bo", "y"), ("new", "x"))))
        )
    )
    torch.testing.assert_close(found, torch.cat([users[[2, 0]], products[[2, 1]]], 1))


def logits_of_first(rows, sample, cells=("", "", ""), family=None, hidden=()):
    """`cells` are the brands of the products x, y and z, and also the countries of the users a, b and c."""
    graph = graph_of(rows, aspects=0 if family else 3)
    attributes = tuple(
        Attribute.of(name, side, pd.Series(cells, list(ids)))
        for name, side, ids in [("brand", "product", "xyz"), ("country", "user", "abc")]
        if any(cells)
    )
    graph = ReviewGraph(graph.edges, graph.ids, attributes)
    family = family_for({"preset": "fast", "without": (), "width": 8}, family)
    network = family.network(graph, SCALE, 0)
    random = torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        parameter.data = torch.randn(parameter.shape, generator=random) / 3
    first = graph.edges[[0]]
    first = replace(
        first,
        attributes=review_codes(attributes, pd.DataFrame([rows[0][:2]], columns=SIDES), first.fingerprint),
    )
    query = Query(first, sample, {side: np.ones(1, bool) for side in hidden})
    return network(family.sampler(graph, SCALE)(query), None).logits.detach()


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xyz"), st.sampled_from([1, 3])), min_size=1),
    st.sampled_from([None, Sample(fanout=3, seed=0)]),
    st.tuples(*[st.sampled_from(["", "k", "l", "k;l"])] * 3),
    st.sampled_from([None, RelationAttention]),
    st.sets(st.sampled_from(SIDES)),
)
def test_no_rating_of_a_pair_reaches_its_own_prediction(rows, sample, cells, family, hidden):
    flipped = [(*row[:2], 4 - row[2]) if row[:2] == rows[0][:2] else row for row in rows]
    torch.testing.assert_close(
        *(logits_of_first(own, sample, cells, family, hidden) for own in (rows, flipped))
    )


@pytest.mark.parametrize(("cells", "reaches"), [(("k", "k", ""), True), (("k", "l", ""), False)])
def test_a_strangers_rating_reaches_it_only_through_a_shared_attribute(cells, reaches):
    low, high = (logits_of_first([("a", "x", 1), ("c", "y", rating)], None, cells) for rating in (1, 3))
    assert ((low - high).abs().max() > 1e-3) == reaches


def test_a_value_averages_the_other_products_that_have_it():
    graph = graph_of([("a", "x", 3), ("a", "y", 3), ("b", "y", 3), ("b", "z", 1)])
    brand = Attribute.of("brand", "product", pd.Series("k", list("xyz")))
    siblings = Siblings(Averages(ReviewGraph(graph.edges, graph.ids, (brand,)), SCALE), brand)
    states = siblings.block(np.array([1, UNSEEN]), np.ones((2, 1), np.int32)).srcdata["averages"]
    # Shrunk by three phantom edges, x has 1/4, y 2/5 and z -1/4, and those sizes are also their weights.
    assert states[:, 0].tolist() == pytest.approx([0.15 / 1.65, 0.4 / 1.9])


def test_a_rating_two_hops_away_does_reach_it():
    near = [("a", "x", 1), ("a", "y", 1)]
    low, high = (logits_of_first([*near, ("b", "y", rating)], None) for rating in (1, 3))
    assert (low - high).abs().max() > 1e-3


def test_a_graph_reads_memory_mapped_arrays_in_place(tmp_path):
    graph, mapped = graph_of(SMALL), {}
    for name in vars(graph.edges).keys() - {"aspects", "polarity"}:
        np.save(tmp_path / name, getattr(graph.edges, name), allow_pickle=False)
        mapped[name] = np.load(tmp_path / f"{name}.npy", mmap_mode="r")
    on_disk = ReviewGraph(replace(graph.edges, **mapped), graph.ids)
    assert isinstance(on_disk.edges.user, np.memmap)
    pairs = nodes(graph, ("ann", "y"))
    assert neighbourhood(on_disk, REVIEWS["user"], pairs, None).review.tolist() == [0, 1, 3]
    assert Averages(on_disk, SCALE).profile(pairs, "user")[0, 0] == pytest.approx(1 / 6)
