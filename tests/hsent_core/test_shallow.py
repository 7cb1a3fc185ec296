import pytest
import torch

from hsent_core.encoder import Encoder
from hsent_core.encoder.shallow import first_layers


def test_the_first_layers_give_the_whole_encoders_inner_states(tiny_encoder):
    whole = Encoder(tiny_encoder, device="cpu", precision="float32")
    ids = torch.tensor([whole.tokenizer.encode("Good soup").ids])
    with torch.no_grad():
        states = whole.checkpoint.load_model()(ids, output_hidden_states=True).hidden_states
    shallow = Encoder(first_layers(tiny_encoder, 1), device="cpu", precision="float32")
    assert shallow.embed(["Good soup"]) == pytest.approx(states[1].mean(1).numpy(), abs=1e-4)
