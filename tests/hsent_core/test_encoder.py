import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from hsent_core.encoder import Encoder, Window, pool_spans
from hsent_core.encoder.windows import cut
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import silent

TEXTS = ["A crisp, bitter finish.", "", "Naïve café 🍺 " * 9, "It pours dark and smells of coffee and smoke."]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def exact(tiny_encoder):
    return Encoder(tiny_encoder, device="cpu", precision="float32")


def cosines(a, b):
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def test_vectors_are_those_of_transformers(exact, tiny_encoder):
    tokenizer, model = AutoTokenizer.from_pretrained(tiny_encoder), AutoModel.from_pretrained(tiny_encoder)
    with torch.no_grad():
        states = [model(**tokenizer(text, return_tensors="pt"))[0][0].numpy() for text in TEXTS]
    np.testing.assert_allclose(exact.embed(TEXTS), [s.mean(0) for s in states], atol=1e-4)
    first = exact.embed_windows(exact.token_ids(TEXTS, size=512, ending=0), pooling="first", progress=silent)
    np.testing.assert_allclose(first, [s[0] for s in states], atol=1e-4)
    np.testing.assert_allclose(next(next(exact.windows_many(TEXTS))).vectors, states[0][1:-1], atol=1e-4)


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "int8"), ("cpu", "bfloat16"), pytest.param("cuda", "auto", marks=needs_cuda)],
)
def test_back_ends_agree(exact, tiny_encoder, device, precision):
    other = Encoder(tiny_encoder, device=device, precision=precision)
    assert cosines(other.embed(TEXTS), exact.embed(TEXTS)).min() > 0.98


def test_an_int8_vector_does_not_depend_on_its_batch(tiny_encoder):
    encoder = Encoder(tiny_encoder, device="cpu", precision="int8")
    np.testing.assert_array_equal(encoder.embed(TEXTS)[3], encoder.embed(TEXTS[3:])[0])


def test_windows_cover_a_text_past_the_limit(exact):
    text = "the quick brown fox " * 400
    windows = list(next(exact.windows_many([text])))
    assert [len(window.vectors) for window in windows] == [400] * 4
    assert [text[a:b] for window in windows for a, b in window.offsets] == text.split()


def test_windows_many_gives_each_text_its_own(exact):
    for text, windows in zip(TEXTS, exact.windows_many(TEXTS, size=12), strict=True):
        for together, alone in zip(windows, next(exact.windows_many([text], size=12)), strict=True):
            np.testing.assert_array_equal(together.vectors, alone.vectors)


def test_a_long_text_keeps_its_ending(exact):
    (ids,) = exact.token_ids(["a b c d e f g h i j"], size=6, ending=0.5)
    assert [exact.tokenizer.id_to_token(i) for i in ids] == ["[CLS]", "a", "b", "i", "j", "[SEP]"]


def test_special_tokens_and_surrogates_in_a_text_stay_text(exact):
    (ids,) = exact.token_ids(["[SEP] \ud83d"], size=16, ending=0)
    assert [exact.tokenizer.id_to_token(i) for i in ids] == ["[CLS]", "[", "sep", "]", "[SEP]"]


@given(st.lists(st.integers(1, 6), max_size=30), st.integers(1, 20))
def test_cuts_keep_every_token_once(word_lengths, size):
    words = [word for word, length in enumerate(word_lengths) for _ in range(length)]
    parts = [words[part] for part in cut(words, size)]
    assert [word for part in parts for word in part] == words
    assert max(map(len, parts)) <= size


def test_spans_pool_across_windows():
    windows = [
        Window(np.array([[0, 2], [3, 5]]), np.array([[-1, 4], [-3, 2]], dtype=np.float32)),
        Window(np.array([[6, 8]]), np.array([[-2, 6]], dtype=np.float32)),
    ]
    spans = [(0, 5), (3, 8), (2, 3)]
    assert pool_spans(windows, spans, "max").tolist() == [[-1, 4], [-2, 6], [0, 0]]
    assert pool_spans(windows, spans, "mean").tolist() == [[-2, 3], [-2.5, 4], [0, 0]]


def test_a_prepared_encoder_runs_without_torch(exact, tiny_encoder):
    exact.embed(["warm"])
    script = (
        "import sys; from hsent_core.encoder import Encoder; "
        f"Encoder({tiny_encoder!r}, device='cpu', precision='float32').embed(['x']); "
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_bad_choices_are_named(tmp_path, tiny_encoder):
    with pytest.raises(DataError, match="Cannot load the encoder"):
        Encoder(tmp_path)
    with pytest.raises(UsageError, match="tpu"):
        Encoder(tiny_encoder, device="tpu")
