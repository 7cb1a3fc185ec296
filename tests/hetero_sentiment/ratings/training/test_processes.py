import json
import os
import subprocess
import sys

import pytest

from hetero_sentiment import train


def test_two_processes_match_one(reviews, tiny_encoder, tmp_path):
    # 97 training rows leave a last batch of one, so a process has no row in it; 11 dev rows split unevenly.
    table = reviews[:119].assign(split=["train"] * 97 + ["dev"] * 11 + ["test"] * 11)
    table.to_csv(tmp_path / "reviews.csv", index=False)
    (tmp_path / "run.toml").write_text(
        f'preset = "best"\nencoder = "{tiny_encoder}"\npretrain_epochs = 2\nmax_tokens = 32\n'
        "try_frozen = false"
    )
    alone = train(tmp_path / "reviews.csv", config=tmp_path / "run.toml", device="cpu").metrics
    launch = "torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    command = "train --data reviews.csv --config run.toml --out model --device cpu --json"
    printed = subprocess.check_output(
        [
            sys.executable,
            "-m",
            *launch.split(),
            "--local-addr=127.0.0.1",
            "-m",
            "hsent_cli",
            *command.split(),
        ],
        cwd=tmp_path,
        env=os.environ
        | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"},
        timeout=600,
    )
    assert json.loads(printed)["test"]["nll"] == pytest.approx(alone["test"]["nll"], abs=0.005)
    history = json.loads((tmp_path / "model" / "metrics.json").read_text())["history"]
    for two, one in zip(history, alone["history"], strict=True):
        assert two["dev"]["n"] == 11
        assert two["train_nll"] == pytest.approx(one["train_nll"], abs=0.005)
        assert two["dev"]["nll"] == pytest.approx(one["dev"]["nll"], abs=0.005)
