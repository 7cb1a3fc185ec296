import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from hetero_sentiment import insights


def test_it_answers_the_four_questions(found, place, markup):
    themes = found.themes.set_index("theme")
    (staff, _), (price, _), (toilets, dirty) = (
        place(found, words) for words in ("rude", "too high", "filthy")
    )
    assert themes.loc[staff, ["reviews", "positive", "negative"]].tolist() == [96, 48, 48]
    assert themes["cost"][[price, staff, toilets]].tolist() == pytest.approx([2, 1, 0], abs=0.1)
    assert set(found.differences["theme"]) == {toilets} and set(found.differences["issue"]) == {None, dirty}
    assert set(found.changes["since"]) == {"2024-04-29"}
    change = found.changes.dropna(subset="value").iloc[0]
    assert (change["theme"], change["value"], change["since"]) == (toilets, f"={markup}", "2024-04-29")
    assert (change["before"], change["after"]) == pytest.approx((0, 1), abs=0.02)
    assert found.findings[0].startswith(
        f'"The toilets were filthy" ({toilets}) is raised in 60 of 240 reviews'
    )
    assert [price in text for text in found.findings if "costs the most" in text] == [True]


def test_every_count_and_quotation_comes_from_the_table_of_mentions(found, survey):
    counts, printed = found.mentions.groupby(["theme", "polarity"])["row"].nunique(), found.to_dict()
    of_issues = found.mentions.groupby(["theme", "issue"])["row"].nunique()
    listed = {}
    for theme in printed["themes"] + printed["set_apart"]:
        for side in ("positive", "negative"):
            assert theme[side] == counts.get((theme["theme"], side), 0)
        for issue in theme["issues"] + theme["strengths"]:
            listed[theme["theme"], issue["issue"]] = issue["reviews"]
            assert all(quote["text"] in survey["text"][quote["row"] - 1] for quote in issue["quotes"])
    assert listed == of_issues.to_dict() and printed["coverage"] == 1
    assert found.mentions["id"].tolist() == survey["id"][found.mentions["row"] - 1].tolist()
    for row in found.differences.itertuples():
        own = found.mentions.query(
            "theme == @row.theme and polarity == @row.polarity and Region == @row.value"
        )
        assert row.share == own["row"].nunique() / 120


def test_a_saved_codebook_and_a_second_run_give_the_same_figures(found, survey, tmp_path):
    found.save_themes(tmp_path / "themes.toml")
    assert insights(survey, by=["Region"], themes=tmp_path / "themes.toml").to_dict() == found.to_dict()


def test_a_second_run_reads_the_cache_alone(found, survey, monkeypatch):
    monkeypatch.setattr("hsent_core.encoder.Encoder._run", None)
    assert insights(survey, by="region", period="year").to_dict() == found.to_dict()


def test_narrowing_keeps_the_rows_numbers(survey):
    north = insights(survey, where={"region": "north"}, since="2024-02", until="2024-02")
    assert set(north.mentions["row"]) == set(range(33, 61, 2)) - {39, 49, 59}  # Those three hold no opinion.
    assert "only 14 reviews" in north.findings[-1] and north.themes["cost"].isna().all()
    assert "could not be tested" in north.findings[0]


def test_since_compares_with_the_time_before(survey, place):
    later = survey["date"] >= "2024-05"
    texts = survey["text"].mask(later & (survey["planted"] == "rude"), "We came by bus.")
    found = insights(survey.assign(text=texts), since="2024-05")
    comparison = found.to_dict()["comparison"]
    assert comparison["before"] == {"from": "2024-01-01", "until": "2024-04-30", "reviews": 121}
    assert comparison["after"] == {"from": "2024-05-01", "until": "2024-08-27", "reviews": 119}
    assert {row["theme"] for row in comparison["new"]} == {place(found, "filthy")[0]} and not comparison[
        "rising"
    ]
    assert {(row["theme"], row["after"]) for row in comparison["falling"]} == {(place(found, "kind")[0], 0)}
    assert "rose from May 2024: 0% of reviews before, 40% since" in found.findings[0]
    assert found.to_dict()["reviews"] == 119


@pytest.mark.parametrize("texts", [["Hm"], ["I love it"], ["The staff were rude.", "Tasty soup."] * 3])
def test_text_alone_is_enough_however_little(tmp_path, texts):
    little = insights(pd.DataFrame({"text": texts}))
    assert little.differences.empty and little.changes.empty and "say little" in little.findings[-1]
    for suffix in ("html", "xlsx", "json"):
        little.save(tmp_path / f"report.{suffix}")
    little.save_themes(tmp_path / "themes.toml")
    assert json.loads((tmp_path / "report.json").read_text())["reviews"] == len(texts)
    assert (
        insights(pd.DataFrame({"text": texts}), themes=tmp_path / "themes.toml").findings == little.findings
    )


def test_requests_and_reasons_for_leaving():
    texts = ["Please add a dark mode.", "I wish there was a dark theme.", "Could you add a night mode?"]
    texts += [
        "It crashes all the time. I am uninstalling it.",
        "Constant crashes. Cancelling my subscription.",
    ]
    printed = insights(pd.DataFrame({"text": [*texts, "Too expensive.", "Lovely design."]})).to_dict()
    for section, word, reviews in (("requests", "dark", 3), ("leaving", "crash", 2)):
        first = printed[section][0]
        assert word in first["issue"].lower() and first["reviews"] == reviews


def test_the_workbook_and_the_json_have_the_same_figures(hsent, found, markup):
    line = "insights survey.csv --by region --json -o f.xlsx --mentions m.csv --save-themes t.toml"
    printed = json.loads(hsent(line).stdout)
    assert printed == found.to_dict()
    sheets = pd.read_excel("f.xlsx", None, engine="calamine")
    for name, columns in {"Themes": ["theme", "positive", "negative"], "Changes": ["theme", "after"]}.items():
        pd.testing.assert_frame_equal(sheets[name][columns], pd.DataFrame(printed[name.lower()])[columns])
    assert f"={markup}" in sheets["Differences"]["value"].tolist()
    issues = found.issues.set_index("issue")["reviews"].to_dict()
    assert sheets["Issues by month"][list(issues)].sum().to_dict() == issues
    assert sheets["Issues by segment"].groupby("issue")["reviews"].sum().to_dict() == issues
    assert sheets["Sentences"].groupby("issue")["counts"].sum()[list(issues)].to_dict() == issues
    assert sheets["Sentences"].query("id == 'r4'")["row"].tolist() == [6]  # Below the header.
    with zipfile.ZipFile("f.xlsx") as book:
        assert sum("charts/chart" in name for name in book.namelist()) == 3
        assert b"<autoFilter" in book.read(f"xl/worksheets/sheet{len(sheets)}.xml")
    hsent("opinions survey.csv --themes t.toml -o o.csv")
    assert pd.read_csv("o.csv")[["theme", "issue"]].equals(pd.read_csv("m.csv")[["theme", "issue"]])
    assert "The toilets were filthy" in hsent("insights survey.csv").stdout


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--by town", 1, 'no column "town" (--by)'),
        ("--where region", 2, "COLUMN=VALUE"),
        ("--where region=Nroth", 1, '"North"'),
        ("--since 01/02/2024", 2, "2024-01-31"),
        ("--since 2030", 1, "No review"),
        ("-o report.pdf", 2, "ends in .html"),
        ("--mentions survey.csv", 2, "would overwrite"),
        ("--corrections survey.csv", 1, "must have the columns clause"),
        ("--nps", 1, "run from 2 to 5"),
    ],
)
def test_a_mistake_gets_one_line(hsent, flags, status, message):
    result = hsent(f"insights survey.csv {flags}")
    assert (result.exit_code, result.stdout) == (status, "") and message in result.stderr


@pytest.mark.parametrize(
    "output", ["--save-themes t.toml", "-o r.html", "-o r.xlsx", "-o r.json", "--mentions m.csv"]
)
def test_the_users_own_file_is_replaced_only_by_force(hsent, output):
    (file := Path(output.split()[1])).write_text("name,notes\nmine,all mine\n")
    assert "--force" in hsent(f"insights survey.csv {output}").stderr and "all mine" in file.read_text()
    assert (
        hsent(f"insights survey.csv {output} --force").exit_code == 0 and b"all mine" not in file.read_bytes()
    )
    assert hsent(f"insights survey.csv {output} --by region").exit_code == (2 if "toml" in output else 0)


def test_edited_mentions_are_not_replaced(hsent):
    hsent("insights survey.csv --mentions m.csv")
    Path("m.csv").write_bytes(edited := Path("m.csv").read_bytes().replace(b"negative", b"neutral", 1))
    assert "your corrections" in hsent("insights survey.csv --mentions m.csv").stderr
    assert Path("m.csv").read_bytes() == edited


def test_it_imports_no_dgl(hsent, found):
    script = "import sys, hetero_sentiment as h; h.insights('survey.csv').save('r.html')"
    script += "; print('dgl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
