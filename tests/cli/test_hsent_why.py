import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from hsent_cli.hsent import main


@pytest.fixture(scope="module")
def aspect_folder(aspect_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aspects") / "model"
    aspect_model.save(folder)
    return folder


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, reviews, model_folder, aspect_folder):
    monkeypatch.chdir(tmp_path)
    reviews.to_csv("reviews.csv", index=False)
    Path("plain").symlink_to(model_folder)
    Path("model").symlink_to(aspect_folder)


def hsent(line, stdin=None):
    return CliRunner().invoke(main, line, input=stdin, catch_exceptions=False)


def test_aspects_as_json_and_as_a_table():
    line = "aspects model --product demo-laptop-01 --top 3"
    found = json.loads(hsent(f"{line} --json").stdout)["aspects"]
    rows = hsent(line).stdout.splitlines()
    assert len(found) == 3 and "associations" in rows[-1]
    for aspect, row in zip(found, rows[2:], strict=False):
        assert list(aspect) == ["aspect", "mentions", "effect", "interval", "examples"]
        assert aspect["interval"][0] < aspect["effect"] < aspect["interval"][1]
        assert row.startswith(aspect["aspect"]) and f"{aspect['effect']:+.2f}" in row
        assert aspect["examples"][0] in row


def test_explain_reads_standard_input_and_marks_words():
    line, text = "explain plain --user demo-user-001 --text -", "Superb battery,\x1b[2J awful screen.\n"
    result = json.loads(hsent(f"{line} --json", text).stdout)
    printed = hsent(line, text).stdout
    assert f"from {result['user_reviews']} reviews" in printed and "from no reviews" in printed
    assert "[Superb +0." in printed and "[awful -0." in printed and "\x1b" not in printed


def test_report_goes_to_a_file_or_standard_output():
    assert hsent("report model --data reviews.csv").stdout == "Wrote model-report.html\n"
    page = Path("model-report.html").read_text(encoding="utf-8")
    assert "Battery" in page and hsent("report model --data reviews.csv -o -").stdout.strip() == page.strip()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("aspects plain", 1, "hsent train --data FILE --aspects"),
        ("aspects model --user nobody", 1, 'the user "nobody"'),
        ("aspects model --user a --product b", 2, "not both"),
        ("explain model --text fine --date someday", 2, "--date"),
        ("report model --data reviews.csv -o reviews.csv", 2, "would overwrite"),
        ("report model --data reviews.csv -o model/model.json", 2, "would overwrite"),
    ],
)
def test_errors_name_the_remedy(line, status, message):
    result = hsent(line)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
