import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hetero_sentiment import OpinionTagger
from hsent_cli.hsent import main

TINY_TAGGER = Path(__file__).parents[1] / "hetero_sentiment" / "opinions" / "tagger-format-1"
SOUP = "The soup was good, but we waited an hour."


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"  {SOUP}", "", "=Rude staff."]
    pd.DataFrame({"branch": ["007", "b", "c"], "comment": texts}).to_csv("survey.csv", index=False)


def hsent(line, stdin=None):
    return CliRunner().invoke(main, line, input=stdin, catch_exceptions=False)


def test_a_text_column_is_enough_and_users_text_stays_text():
    result = hsent("opinions survey.csv")
    found = pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)
    assert found[["row", "term", "start", "polarity", "branch"]].to_numpy().tolist() == [
        ["1", "soup", "6", "positive", "007"],
        ["1", "", "", "negative", "007"],
        ["3", "staff", "6", "negative", "c"],
    ]
    assert found["sentence"][2] == "'=Rude staff."
    assert "Warning" not in result.stderr


@pytest.mark.parametrize(("name", "read"), [("out.parquet", pd.read_parquet), ("out.csv.gz", pd.read_csv)])
def test_a_file_that_opens_with_many_empty_texts_streams_whole(name, read):
    pd.DataFrame({"n": range(601), "text": [""] * 600 + [SOUP]}).to_csv("late.csv", index=False)
    assert hsent(f"opinions late.csv -o {name}").exit_code == 0
    assert read(name)[["row", "polarity"]].to_numpy().tolist() == [[601, "positive"], [601, "negative"]]


def test_jsonl_has_a_line_for_each_text_under_its_id_or_its_row():
    lines = [json.loads(line) for line in hsent("opinions survey.csv --format jsonl").stdout.splitlines()]
    assert [(line["id"], len(line["mentions"])) for line in lines] == [(1, 2), (2, 0), (3, 1)]
    assert lines[1]["stars"] is lines[0]["mentions"][1]["start"] is None
    piped = hsent("opinions - --format jsonl", json.dumps({"id": "r1", "text": f"\r\n{SOUP}"}))
    said = [
        [(one["clause"], one["polarity"]) for one in line["mentions"]]
        for line in (json.loads(piped.stdout), lines[0])
    ]
    assert json.loads(piped.stdout)["id"] == "r1" and said[0] == said[1]
    assert hsent("opinions survey.csv --format jsonl -o out.xlsx").exit_code == 2


def test_tagging_imports_neither_torch_nor_dgl():
    hsent("opinions survey.csv --device cpu")  # The one export needs torch.
    program = (
        "import sys; from hsent_cli.hsent import main\n"
        "main('opinions survey.csv -o out.csv --device cpu'.split(), standalone_mode=False)\n"
        "print(*{'torch', 'dgl', 'transformers', 'spacy', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["onnxruntime"]


def test_fitting_teaches_new_terms_and_keeps_the_stars():
    records = [
        {"text": f"The {name} is {word}.", "aspects": [{"term": name, "polarity": polarity}]}
        for name in ("zither", "reed", "bow rosin", "mute", "peg box")
        for word, polarity in (("purple", "positive"), ("orange", "negative"))
    ]
    Path("labels.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    def exact(tagger):
        return json.loads(hsent(f"tagger evaluate --data labels.jsonl --tagger {tagger} --json").stdout)[
            "exact"
        ]

    assert (
        hsent(f"tagger fit --data labels.jsonl --tagger {TINY_TAGGER} --out mine --epochs 400").exit_code == 0
    )
    assert exact(TINY_TAGGER) < 0.6
    assert exact("mine") == 1
    before, after = (next(OpinionTagger(one).read([records[0]["text"]])) for one in (TINY_TAGGER, "mine"))
    assert after.stars == pytest.approx(before.stars, abs=0.2)
    assert "100.0%" in hsent("tagger evaluate --data labels.jsonl --tagger mine").stdout


def test_fitting_replaces_nothing_but_a_tagger():
    Path("labels.jsonl").write_text(
        '{"text": "Good soup", "aspects": [{"term": "soup", "polarity": "positive"}]}'
    )
    Path("notes").mkdir()
    Path("notes/keep.txt").write_text("mine")
    assert hsent("tagger fit --data labels.jsonl --out notes").exit_code == 2
    assert Path("notes/keep.txt").read_text() == "mine"


def test_each_text_is_read_in_its_own_language_and_one_that_we_lack_is_counted():
    texts = [
        "Das Zimmer ist leider sehr schmutzig und auch laut",
        SOUP.replace(",", ""),
        "Очень грязный номер",
    ]
    result = hsent("opinions - --format jsonl", "\n".join(["text", *texts]))
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert [(line["language"], bool(line["mentions"])) for line in lines] == [
        ("de", True),
        ("en", True),
        ("ru", False),
    ]
    assert "Left out 1 text" in result.stderr


def test_an_input_on_standard_input_is_not_replaced():
    before = Path("survey.csv").read_bytes()
    with Path("survey.csv").open("rb") as given:
        command = [sys.executable, "-m", "hsent_cli", "opinions", "-", "-o", "survey.csv", "--force"]
        result = subprocess.run(command, stdin=given, capture_output=True, text=True)
    assert result.returncode == 2 and Path("survey.csv").read_bytes() == before
