import io
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hsent_cli.hsent import main


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, reviews, model_folder):
    monkeypatch.chdir(tmp_path)
    reviews.to_csv("reviews.csv", index=False)
    Path("model").symlink_to(model_folder)


def hsent(line, stdin=None):
    return CliRunner().invoke(main, line, input=stdin, catch_exceptions=False)


def test_train_makes_a_run_folder_and_prints_one_object(tiny_encoder):
    result = hsent(f"train --data reviews.csv --encoder {tiny_encoder} --epochs 1 --device cpu --json")
    printed = json.loads(result.stdout)
    assert set(printed) == {"model", "seconds", "dev", "test", "text_only"}
    assert Path(printed["model"]) == Path("runs/reviews-1")
    assert "preset fast" in result.stderr
    scored = json.loads(hsent("evaluate runs/reviews-1 --data reviews.csv --device cpu --json").stdout)
    assert scored["nll"] == pytest.approx(printed["test"]["nll"])


def test_evaluate_shows_the_majority_baseline(model):
    shown = hsent("evaluate model --data reviews.csv").stdout
    line = next(line for line in shown.splitlines() if line.startswith("majority"))
    assert f"{model.metrics['test']['majority']['accuracy']:.1%}" in line


def test_inspect_counts(reviews):
    printed = json.loads(hsent("inspect --data reviews.csv --json").stdout)
    assert printed["density"] == 2 * 480 / (reviews["user"].nunique() * reviews["product"].nunique())
    assert "In train" in hsent("inspect --data reviews.csv").stdout


def test_predict_keeps_ids_and_guards_formulas():
    given = "user;product;text\n007;1e5;=1+1\nNA;-x;\n1234567890123456789;;None\n"
    guarded, verbatim = (
        pd.read_csv(io.StringIO(hsent(f"predict model - {flag}", given).stdout), dtype=str, na_filter=False)
        for flag in ("", "--verbatim")
    )
    assert guarded.iloc[:, :3].to_numpy().tolist() == [
        ["007", "1e5", "'=1+1"],
        ["NA", "-x", ""],
        ["1234567890123456789", "", "None"],
    ]
    assert verbatim["text"][0] == "=1+1"


def test_predict_streams_in_order_with_or_without_ray(model, reviews, monkeypatch):
    monkeypatch.setattr("hetero_sentiment.ratings.streaming.ROWS_AT_ONCE", 70)
    for flag in ("", "--ray"):
        assert hsent(f"predict model reviews.csv -o out.parquet {flag}").exit_code == 0
        found = pd.read_parquet("out.parquet")
        assert found["text"].tolist() == reviews["text"].tolist()
        assert found["expected"].tolist() == pytest.approx(
            model.predict(reviews)["expected"].tolist(), abs=1e-5
        )


def test_update_writes_a_new_model():
    Path("more.csv").write_text("user,product,rating,text\nnew,demo-laptop-00,5,Great.\n")
    result = hsent("update model more.csv --out model2")
    assert "Added 1 reviews, 1 users and 0 products" in result.stderr
    assert "new" in json.loads(Path("model2/ids.json").read_text())["user"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train --data absent.csv", 1, "absent.csv"),
        ("train --data bad.csv", 1, 'line 3: the rating "superb" is not a number'),
        ("train --data reviews.csv --text-col words", 1, "words"),
        ("train --data reviews.csv --encoder ./absent/encoder", 1, "Cannot load the encoder"),
        ("train --data reviews.csv --without text --without graph", 2, "nothing to learn"),
        ("train --data reviews.csv --out .", 2, "the current folder"),
        ("evaluate . --data reviews.csv", 1, "not a model folder"),
        ("predict model reviews.csv -o reviews.csv", 2, "would overwrite"),
        ("predict model reviews.csv -o model/ids.json", 2, "would overwrite"),
        ("update model reviews.csv --out model", 2, "would overwrite"),
    ],
)
def test_bad_input_gets_one_line(line, status, message):
    Path("bad.csv").write_text("user,product,rating,text\na,x,4,Good\nb,x,superb,Good\n")
    result = hsent(line)
    (error,) = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in error
    assert not Path("runs").exists()


def test_help_has_examples_and_imports_nothing_heavy():
    assert all("Examples:" in hsent(f"{name} --help").stdout for name in ["", *main.commands])
    script = "import sys, hsent_cli.hsent; print({'numpy', 'pandas', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@contextmanager
def another_run_holds(path):
    script = f"from hsent_core.locks import claimed\nwith claimed({path!r}): input('held\\n')"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        yield
        run.kill()


def test_runs_at_the_same_time_never_share_a_folder():
    line = "train --data reviews.csv --without text --epochs 1 --json"
    with another_run_holds("runs/reviews-1"):
        assert Path(json.loads(hsent(line).stdout)["model"]) == Path("runs/reviews-2")
        for command in (line, "update model reviews.csv"):
            refused = hsent(f"{command} --out runs/reviews-1")
            assert refused.exit_code == 2 and "Another run is writing" in refused.stderr
    assert hsent(f"{line} --out runs/reviews-1").exit_code == 0  # A killed run's claim has lapsed.
    assert {path.name for path in Path("runs").iterdir()} == {"reviews-1", "reviews-2"}


def test_a_second_update_does_not_drop_the_first_ones_reviews():
    for name in "ab":
        Path(f"{name}.csv").write_text(f"user,product,rating,text\n{name},x,5,Great.\n")
    assert [hsent(f"update model {name}.csv --out new").exit_code for name in "aab"] == [0, 0, 2]
    assert hsent("update new b.csv --out newer").exit_code == 0
    assert {"a", "b"} <= set(json.loads(Path("newer/ids.json").read_text())["user"])


def test_inspect_needs_no_ids_and_only_train_advises_going_without():
    Path("bare.csv").write_text("Stars,Pros,Cons,Sent at\n4,Cheap,Loud,2024-01-31\n2,,Slow,\n")
    printed = json.loads(hsent("inspect --data bare.csv --json").stdout)
    assert (printed["reviews"], printed["users"], printed["dated"]) == (2, 0, 1)
    assert printed["columns"] == {"user": [], "product": []} | {
        "rating": ["Stars"],
        "text": ["Pros", "Cons"],
        "date": ["Sent at"],
    }
    flags = "--text-col cons --text-col pros --json"
    assert json.loads(hsent(f"inspect --data bare.csv {flags}").stdout)["columns"]["text"] == ["Cons", "Pros"]
    assert "--without graph" in hsent("train --data bare.csv").stderr
    advice = hsent("evaluate model --data bare.csv").stderr
    assert "--user-col" in advice and "--without" not in advice


@pytest.mark.parametrize(
    ("line", "stdin", "warning"),
    [
        ("predict model -", "product,text\ndemo-laptop-01,Fine\n", "no user column"),
        ("predict model -", "user,product,text\n1,demo-laptop-01,a\n2,8,b\n", "2 users are all unknown"),
        ("explain model --text Fine --product a --product b", None, "--product takes one value"),
    ],
)
def test_what_has_no_effect_draws_one_warning(line, stdin, warning):
    result = hsent(line, stdin)
    (said,) = [line for line in result.stderr.splitlines() if line.startswith("Warning: ")]
    assert result.exit_code == 0 and warning in said
