import csv
import gzip
import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hsent_cli.keyext import main
from keyext import KeyphraseExtractor
from keyext.methods import METHODS

ARTICLE = Path(__file__).parents[2] / "examples" / "article.txt"
LIGHT = ("--ranker", "light")
MODEL = "--ranker --lang --encoder --device"
STEERING = "--candidates --phrases --stop-phrases --stop --seed-term --min-words --max-words --diversity"
FLAGS = {
    "rank": f"sources --top --title --method {MODEL} {STEERING} --format -o --output --verbatim "
    "--text-col --title-col --id-col --encoding --ray --ray-address",
    "evaluate": f"--data --method {MODEL} {STEERING} --text-col --encoding --json",
    "fit": f"--data -o --output {MODEL} --text-col --encoding --json",
}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cats.txt").write_text("cats")


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def write_records(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_flags_and_names_are_kept_for_good():
    for command, released in FLAGS.items():
        assert set(released.split()) <= {flag for p in main.commands[command].params for flag in p.opts}
    methods = (
        "fitted hguke hguke-global hguke-document hguke-max hguke-euclidean hguke-cosine embedrank "
        "tfidf textrank singlerank positionrank topicrank multipartiterank"
    )
    assert set(methods.split()) <= set(METHODS)


@pytest.mark.parametrize("command", ["", *FLAGS])
def test_help_ends_with_examples(command):
    assert "keyext " in run(*command.split(), "--help").stdout.partition("Examples:")[2]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], ["numpy", "spacy"]), (["rank", "cats.txt"], ["torch", "transformers", "dgl", "pandas"])],
)
def test_heavy_imports_wait_until_needed(arguments, unwanted):
    run(*arguments)  # Warms the cache.
    script = f"""import sys; from hsent_cli.keyext import main
main({arguments}, standalone_mode=False); sys.exit(" ".join(set({unwanted}) & set(sys.modules)) or 0)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""


def test_a_table_by_default():
    header, _, *rows = run("rank", ARTICLE, "--top", 5).stdout.splitlines()
    assert header.split() == ["Rank", "Keyphrase", "Score", "Count"]
    assert [row.split()[0] for row in rows] == ["1", "2", "3", "4", "5"]
    (pump,) = [row.split() for row in rows if row.split()[1:-2] == ["heat", "pump"]]
    assert int(pump[-1]) == ARTICLE.read_text().lower().count("heat pump")


def test_the_subject_of_an_article_is_its_first_keyword():
    _, _, first, *others = run("rank", ARTICLE, "--top", 3, "--style", "keywords").stdout.splitlines()
    assert first.split()[:3] == ["1", "heat", "pump"] and len(others) == 2


def test_jsonl_has_offsets_into_each_field():
    result = run("rank", "-", "--title", "On cats", *LIGHT, "--format", "jsonl", stdin="\r\nA cat")
    (record,) = records(result.stdout)
    spans = [{"field": "title", "start": 3, "end": 7}, {"field": "text", "start": 4, "end": 7}]
    (in_python,) = KeyphraseExtractor(ranker="light").rank("\r\nA cat", "On cats")
    assert record == {"id": "-", "keyphrases": [{"text": "cat", "score": in_python.score, "spans": spans}]}


def test_records_on_standard_input():
    result = run("rank", "-", *LIGHT, "--format", "jsonl", stdin='{"id": 7, "text": "a"}\n{"text": "b"}\n')
    assert [record["id"] for record in records(result.stdout)] == ["7", "-:2"]


def test_a_bad_file_or_row_is_reported_and_the_rest_are_ranked():
    Path("t.jsonl").write_text('{"id": "a", "text": "dogs"}\n{oops\n{"id": "b", "text": ""}\n')
    result = run("rank", "gone.txt", "t.jsonl", "cats.txt", *LIGHT, "-o", "out.jsonl.gz", status=1)
    assert [r["id"] for r in records(gzip.decompress(Path("out.jsonl.gz").read_bytes()))] == [
        "a",
        "b",
        "cats.txt",
    ]
    missing, malformed = result.stderr.splitlines()
    assert "gone.txt" in missing and "t.jsonl, line 2" in malformed


def test_nothing_is_written_if_nothing_was_read():
    run("rank", "gone.txt", "-o", "cats.txt", status=1)
    assert Path("cats.txt").read_text() == "cats"


def test_spreadsheets_keep_every_document_and_run_no_formula():
    write_records("t.jsonl", [{"id": "=1+1", "text": "cats"}, {"id": "007", "text": ""}])
    header, cats, empty = csv.reader(run("rank", "t.jsonl", *LIGHT, "--format", "csv").stdout.splitlines())
    assert header == ["id", "rank", "keyphrase", "score", "occurrences"]
    assert (cats[:3], empty) == (["'=1+1", "1", "cats"], ["007", "", "", "", ""])
    assert "\n=1+1," in run("rank", "t.jsonl", *LIGHT, "--format", "csv", "--verbatim").stdout
    run("rank", "t.jsonl", *LIGHT, "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["id"].tolist() == ["=1+1", "007"]


def test_the_page_marks_phrases_and_keeps_markup_as_text():
    text = "A heat pump <script>alert(1)</script> & a big heat pump."
    write_records("t.jsonl", [{"id": "<img src=x>", "title": "<b>", "text": text}])
    Path("own.txt").write_text("heat pump\nbig heat pump\n")
    run("rank", "t.jsonl", *LIGHT, "--phrases", "own.txt", "-o", "page.html")
    parser, tags, shown = HTMLParser(), [], []
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = shown.append
    parser.feed(Path("page.html").read_text())
    assert (tags.count("mark"), tags.count("script"), tags.count("img"), tags.count("b")) == (3, 1, 0, 0)
    assert text in "".join(shown)


def test_stop_phrases_from_flags_and_files():
    Path("stop.txt").write_text("Cats\n\nbig dogs\n")
    arguments = ("--stop-phrases", "stop.txt", "--stop", "fish", "-o", "out.txt")
    run("rank", "-", *LIGHT, *arguments, stdin="We keep cats, big dogs, fish and birds.")
    assert [line.split()[1] for line in Path("out.txt").read_text().splitlines()[2:]] == ["birds"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("rank cats.txt -o cats.txt", 2, "would overwrite the input"),
        ("rank . -o cats.txt", 2, "would overwrite the input"),
        ("rank cats.txt -o out.doc", 2, "Cannot tell the format"),
        ("rank cats.txt -o out.xlsx --format jsonl", 2, "cannot hold"),
        ("rank cats.txt cats.txt --title T", 2, "single document"),
        ("rank cats.txt --lang xx", 2, "no supported language"),
        ("rank cats.txt --ranker cats.txt", 1, "is no ranker"),
        ("rank cats.txt --method hguke --encoder .", 1, "Cannot load the encoder"),
        ("evaluate --data cats.txt", 1, "has no labels"),
        ("fit --data cats.txt -o cats.txt", 2, "would overwrite the input"),
    ],
)
def test_mistakes_get_one_line(arguments, status, message):
    result = run(*arguments.split(), status=status)
    assert result.stdout == "" and message in result.stderr.splitlines()[-1]


def test_fit_then_evaluate():
    rows = [
        {"text": f"The ship carried cargo{n} and coal.", "keyphrases": ["coal", "tea"]} for n in range(12)
    ]
    write_records("t.jsonl", rows)
    printed = run("fit", "--data", "t.jsonl", *LIGHT, "-o", "r.json").stdout
    assert (
        "cross-validated in 5 folds" in printed and "Saved the unchanged ranker" in printed
    )  # No room to gain.
    write_records(
        "more.jsonl", [*rows, {"text": "The boat carried salt and coal.", "keyphrases": ["coal", "tea"]}]
    )
    result = run("evaluate", "--data", "more.jsonl", "--ranker", "r.json", "--json")
    assert json.loads(result.stdout)["methods"]["fitted"]["recall@5"] == 0.5
    assert json.loads(result.stdout)["documents"] == 13
    assert "textrank" in run("evaluate", "--data", "t.jsonl", "--method", "textrank").stdout


def test_ray_gives_the_same_output_in_the_same_order():
    pytest.importorskip("ray")
    write_records("t.jsonl", [{"text": f"The ship carried cargo{n} and coal."} for n in range(300)])
    arguments = ("rank", "t.jsonl", *LIGHT, "--stop", "coal", "--format", "jsonl")
    assert run(*arguments, "--ray").stdout == run(*arguments).stdout


def test_the_format_and_the_extension_agree():
    assert "cannot hold" in run("rank", "cats.txt", "--format", "csv", "-o", "x.jsonl", status=2).stderr
    run("rank", "cats.txt", *LIGHT, "-o", "x.txt.gz")
    assert b"cats" in gzip.decompress(Path("x.txt.gz").read_bytes())


def test_evaluate_takes_another_text_column():
    Path("t.csv").write_text("story,keyphrases\ncats,cats\n")
    result = json.loads(run("evaluate", "--data", "t.csv", "--text-col", "story", *LIGHT, "--json").stdout)
    assert result["methods"]["fitted"]["recall@5"] == 1


def test_csv_keeps_the_other_columns_of_every_input():
    Path("a.csv").write_text("id,pros,cons,zip,Score,input_Score\nr1,cats,dogs,007,5,=1+1\n")
    write_records("b.jsonl", [{"pros": "", "cons": None, "tags": ["x"]}])
    flags = ("--text-col", "pros", "--text-col", "cons", "--format", "csv")
    header, *rows = csv.reader(run("rank", "a.csv", "b.jsonl", *flags, *LIGHT).stdout.splitlines())
    assert header[5:] == ["zip", "input_input_Score", "input_Score", "tags"]
    assert sorted(row[2] for row in rows) == ["", "cats", "dogs"]
    assert [row[5:] for row in rows] == [["007", "5", "'=1+1", ""]] * 2 + [["", "", "", '["x"]']]
