import numpy as np
import pytest
from safetensors.numpy import load_file

from hsent_core.encoder import Encoder
from hsent_core.encoder.adapters import apply_adapter, merged, write_adapter
from hsent_core.errors import DataError


@pytest.fixture
def weights():
    rng = np.random.default_rng(0)
    shapes = {"matrix": (200, 300), "bias": (200,), "frozen": (500, 300)}
    base = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    change = rng.normal(size=(200, 300)) * rng.uniform(0, 0.5, (200, 1))
    change[0], change[1, 0] = 0, 1000  # A row that stayed, and an outlier.
    return base, base | {"matrix": base["matrix"] + change.astype(np.float32), "bias": base["bias"] + 1}


def test_an_adapter_restores_each_rows_change_closely_in_under_six_bits_a_weight(tmp_path, weights):
    base, tuned = weights
    write_adapter(file := tmp_path / "adapter", base, tuned)
    found = apply_adapter(file, base)
    error, change = (np.linalg.norm(tuned["matrix"] - other["matrix"], axis=1) for other in (found, base))
    assert (error <= 0.045 * change).all()
    assert found["bias"] == pytest.approx(tuned["bias"], abs=1e-6)
    assert (found["frozen"] == base["frozen"]).all()
    assert file.stat().st_size < 200 * 300 * 6 / 8


def test_another_encoder_and_a_damaged_file_are_refused(tmp_path, weights):
    base, tuned = weights
    write_adapter(file := tmp_path / "adapter", base, tuned)
    with pytest.raises(DataError, match="fitted to another encoder"):
        apply_adapter(file, base | {"matrix": base["matrix"] * 1.1})
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(DataError, match="is damaged"):
        apply_adapter(file, base)


def test_a_merged_encoder_gives_the_tuned_vectors(tmp_path, tiny_encoder):
    plain = Encoder(tiny_encoder, device="cpu", precision="float32")
    base, last = (
        load_file(plain.checkpoint.folder / "model.safetensors"),
        "encoder.layer.1.output.LayerNorm.bias",
    )
    write_adapter(file := tmp_path / "adapter", base, {last: base[last] + 1})
    tuned = Encoder(merged(tiny_encoder, file), device="cpu", precision="float32")
    assert tuned.embed(["Good soup"]) == pytest.approx(plain.embed(["Good soup"]) + 1, abs=1e-4)
