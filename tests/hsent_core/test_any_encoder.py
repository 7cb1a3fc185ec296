"""Small real architectures with random weights, whose vectors must be those of transformers."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from hetero_sentiment import RatingModel
from hsent_core.encoder import Encoder
from hsent_core.encoder.onnx_backend import exported

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
ARCHITECTURES = {
    "modernbert": SIZES | {"local_attention": 16, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2},
    "longformer": SIZES | {"attention_window": 16, "max_position_embeddings": 514, "pad_token_id": 0},
    "qwen2": SIZES | {"num_key_value_heads": 1},
    "xlnet": {"d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 16},
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 256},
}
TEXTS = ["Good.", "The battery is weak, but the screen is sharp. " * 20]


@pytest.fixture(scope="module")
def made(tiny_encoder, tmp_path_factory):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)

    def make(kind):
        torch.manual_seed(0)
        sizes = ARCHITECTURES[kind] | {"vocab_size": len(tokenizer), "initializer_range": 0.3}
        model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes)).eval()
        folder = tmp_path_factory.mktemp(kind)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        with torch.no_grad():
            states = [model(tokenizer(text, return_tensors="pt")["input_ids"])[0][0] for text in TEXTS]
        return folder, [state.mean(0).numpy() for state in states]

    return make


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_vectors_are_those_of_transformers_for_a_short_and_a_long_text(made, kind):
    folder, expected = made(kind)
    np.testing.assert_allclose(
        Encoder(folder, device="cpu", precision="float32").embed(TEXTS), expected, atol=2e-3
    )


@pytest.mark.parametrize("kind", ["xlnet", "gpt2"])
def test_they_can_be_fine_tuned_and_loaded(made, train_small, reviews, tmp_path, kind):
    settings = {"preset": "best", "encoder": str(made(kind)[0]), "epochs": 1, "max_tokens": 16}
    settings["try_frozen"] = False
    model = train_small(reviews[:60], out=tmp_path / "model", **settings)
    found = RatingModel.load(tmp_path / "model", device="cpu").predict(TEXTS)["expected"]
    assert found.tolist() == pytest.approx(model.predict(TEXTS)["expected"].tolist(), abs=1e-5)


@pytest.mark.parametrize("name", ["model.onnx", "model.safetensors", "tokenizer.json", "config.json"])
def test_a_truncated_file_in_the_cache_is_made_again(tiny_encoder, tmp_path_factory, monkeypatch, name):
    home = tmp_path_factory.getbasetemp() / "damaged-cache"
    monkeypatch.setenv("HSENT_HOME", str(home))
    expected = Encoder(tiny_encoder, device="cpu").embed(TEXTS)
    (file,) = home.rglob(name)
    file.write_bytes(file.read_bytes()[:100])
    np.testing.assert_array_equal(Encoder(tiny_encoder, device="cpu").embed(TEXTS), expected)


def test_bert_runs_in_onnx(tiny_encoder):
    assert exported(Encoder(tiny_encoder, device="cpu").checkpoint, "float32").is_file()


def test_any_of_torchruns_processes_can_fetch_the_encoder(tiny_encoder, tmp_path):
    script = f"""import torch.distributed as d
d.is_initialized, d.get_rank = lambda: True, lambda *_: 1
from hsent_core.encoder.checkpoint import Checkpoint
print(__import__("json").dumps([file.name for file in Checkpoint.find({tiny_encoder!r}).folder.iterdir()]))"""
    env = os.environ | {"HSENT_HOME": str(tmp_path)}
    files = json.loads(subprocess.check_output([sys.executable, "-c", script], env=env))
    assert set(files) == {"config.json", "model.safetensors", "tokenizer.json"}


def test_a_gpu_without_bfloat16_trains_in_float32(monkeypatch):
    from hsent_core.encoder.hardware import training_precision

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    assert training_precision("cuda") == "float32"
