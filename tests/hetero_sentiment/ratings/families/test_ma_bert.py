import pytest
import torch

from hetero_sentiment import UsageError
from hetero_sentiment.ratings.families.ma_bert import AttributeLayer


def test_a_layer_is_the_papers_attention_written_as_loops():
    torch.manual_seed(0)
    layer = AttributeLayer(128).eval().requires_grad_(False)
    layer.bias.normal_()
    states, attributes = torch.randn(5, 128), torch.randn(3, 128)
    heads = []
    for weights, bias, attribute in zip(
        layer.project.weight.view(3, 3, 128, 128), layer.bias, attributes, strict=True
    ):
        query, key, value = ((states[:4] @ w.T) * attribute + b for w, b in zip(weights, bias, strict=True))
        for head in (slice(0, 64), slice(64, 128)):
            heads.append((query[:, head] @ key[:, head].T / 8).softmax(1) @ value[:, head])
    attended = layer.norms[0](states[:4] + layer.join(torch.cat(heads, 1)))
    found = layer(states[None], attributes[None], torch.tensor([[True] * 4 + [False]]))
    torch.testing.assert_close(
        found[0, :4], layer.norms[1](attended + layer.feed(attended)), atol=1e-4, rtol=0
    )


def test_a_review_gets_the_same_answer_beside_longer_ones(train_small, reviews):
    model = train_small(reviews[:60], preset="ma-bert", attribute_layers=1, epochs=1)
    alone = [model.predict(reviews[row : row + 1])["expected"].item() for row in range(5)]
    assert model.predict(reviews[:5])["expected"].tolist() == pytest.approx(alone, abs=1e-5)


def test_it_needs_its_encoder(train_small):
    with pytest.raises(UsageError, match="fine_tune: Input should be True"):
        train_small(preset="ma-bert", fine_tune=False)
