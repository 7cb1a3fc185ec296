import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hetero_sentiment import DataError, insights
from hsent_cli.hsent import main

MARKUP = '"></script><img src=x onerror=alert(1)>{{7*7}}'
SENTENCES = [
    "The staff were friendly.",
    "The soup was delicious.",
    "The price is far too high.",
    "The staff were rude.",
    "I came on a Tuesday.",
]


@pytest.fixture(scope="module")
def survey():
    """240 days of answers. The price costs two stars, and the south's toilets get dirty in May."""
    rows = []
    for day in range(240):
        south, date = day % 2, pd.Timestamp("2024-01-01") + pd.Timedelta(days=day)
        kind = day // 2 % 5
        text = SENTENCES[kind] + f" The toilets were filthy {MARKUP}." * (south and date.month >= 5)
        rows.append(
            (
                f"={MARKUP}" if south else "North",
                f"{date:%Y-%m-%d}",
                [5, 4, 2, 3, 4][kind] + day % 3 // 2 * (kind > 0),
                text,
            )
        )
    return pd.DataFrame([*rows, ("North", "2024-01-01", 5, "")], columns=["Region", "date", "rating", "text"])


@pytest.fixture(scope="module")
def found(survey):
    return insights(survey, by="region", device="cpu")


def theme_with(found, term):
    return next(theme for theme in found.to_dict()["themes"] if term in theme["terms"])


def test_it_answers_the_four_questions(found):
    staff, price, toilets = (theme_with(found, term) for term in ("staff", "price", "toilets"))
    assert (staff["reviews"], staff["positive"], staff["negative"]) == (96, 48, 48)
    assert [theme["cost"] for theme in (price, staff, toilets)] == pytest.approx([2, 1, 0], abs=0.1)
    assert set(found.differences["theme"]) == {toilets["theme"]}
    change = found.changes.iloc[0]
    assert (change["theme"], change["value"], change["since"][:7]) == (
        toilets["theme"],
        f"={MARKUP}",
        "2024-04",
    )
    assert (change["before"], change["after"]) == pytest.approx((0, 1), abs=0.02)
    assert (
        f"in {max(found.themes['negative'])} of 240 reviews" in found.findings[0] and len(found.findings) == 5
    )


def test_every_count_and_quotation_comes_from_the_table_of_mentions(found, survey):
    counts = found.mentions.groupby(["theme", "polarity"])["row"].nunique()
    for theme in found.to_dict()["themes"] + found.to_dict()["set_apart"]:
        assert [theme[side] for side in ("positive", "negative")] == [
            counts.get((theme["theme"], side), 0) for side in ("positive", "negative")
        ]
        assert all(quote["text"] in survey["text"][quote["row"] - 1] for quote in theme["quotes"])
    for row in found.differences.itertuples():
        own = found.mentions.query(
            "theme == @row.theme and polarity == @row.polarity and Region == @row.value"
        )
        assert row.share == own["row"].nunique() / 120


def test_a_saved_codebook_gives_the_same_figures(found, survey, tmp_path):
    found.save_themes(tmp_path / "themes.toml")
    assert (
        insights(survey, by=["Region"], themes=tmp_path / "themes.toml", device="cpu").to_dict()
        == found.to_dict()
    )


def test_narrowing_keeps_the_themes_and_the_rows_numbers(found, survey, monkeypatch):
    monkeypatch.setattr("hsent_core.encoder.Encoder._run", None)  # All that it needs is in the cache.
    north = insights(survey, where={"region": "north"}, since="2024-02", until="2024-02", device="cpu")
    assert set(north.mentions["row"]) == set(range(33, 61, 2)) - {39, 49, 59}  # Those three hold no opinion.
    assert set(north.themes["theme"]) == set(found.themes["theme"])
    assert "only 14 reviews" in north.findings[-1] and north.themes["cost"].isna().all()


def test_text_alone_is_enough_however_little(tmp_path):
    for texts in (["Hm"], SENTENCES * 3):
        little = insights(pd.DataFrame({"text": texts}), device="cpu")
        assert little.differences.empty and little.changes.empty and "say little" in little.findings[-1]
        for suffix in ("html", "xlsx", "json"):
            little.save(tmp_path / f"report.{suffix}")
        assert json.loads((tmp_path / "report.json").read_text())["reviews"] == len(texts)


def test_nps(survey):
    scored = insights(survey.assign(rating=2 * survey["rating"]), nps=True, device="cpu")
    ratings = survey["rating"][:240]
    assert scored.to_dict()["nps"] == pytest.approx(100 * ((ratings == 5).mean() - (ratings <= 3).mean()))
    assert "NPS points" in " ".join(scored.findings)
    with pytest.raises(DataError, match="from 0 to 10"):
        insights(survey, nps=True)


@pytest.fixture
def hsent(survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    survey.to_csv("survey.csv", index=False)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


def test_the_workbook_and_the_json_have_the_same_figures(hsent, found):
    line = (
        "insights survey.csv --by region --device cpu --json -o f.xlsx --mentions m.csv --save-themes t.toml"
    )
    printed = json.loads(hsent(line).stdout)
    assert printed == found.to_dict()
    sheets = pd.read_excel("f.xlsx", None, engine="calamine")
    for name, columns in {
        "Themes": ["theme", "positive", "negative"],
        "Changes": ["theme", "since", "after"],
    }.items():
        pd.testing.assert_frame_equal(sheets[name][columns], pd.DataFrame(printed[name.lower()])[columns])
    assert f"={MARKUP}" in sheets["Differences"]["value"].tolist()
    hsent("opinions survey.csv --themes t.toml --device cpu -o o.csv")
    assert pd.read_csv("o.csv")["theme"].equals(pd.read_csv("m.csv")["theme"])
    assert "The price is far too high." in hsent("insights survey.csv --device cpu").stdout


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
    ],
)
def test_a_mistake_gets_one_line(hsent, flags, status, message):
    result = hsent(f"insights survey.csv {flags}")
    assert (result.exit_code, result.stdout) == (status, "") and message in result.stderr


def test_it_imports_no_dgl(hsent, found):
    script = "import sys, hetero_sentiment as h; h.insights('survey.csv', device='cpu').save('r.html')"
    script += "; print('dgl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


CLICK = """<script>onload = () => {
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, dialog = page.querySelector("dialog");
    const opened = selector => {
      [...page.querySelectorAll(selector)]
        .find(button => !/: 0 of/.test(button.title) && button.dataset.theme == THEME).click();
      const text = dialog.innerText;
      dialog.close();
      return text;
    };
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      sections: [...page.querySelectorAll("section")].map(section => section.id),
      shown: [".themes button", ".matrix button", ".columns button"].map(opened),
      foreign: page.querySelectorAll("img, link, [src], [href]").length,
    };
  }));
}</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_in_a_browser_it_fits_and_a_click_shows_sentences_as_text(found, tmp_path):
    found.save(tmp_path / "report.html")
    page = html.escape(Path(tmp_path / "report.html").read_text(encoding="utf-8"))
    frames = "".join(
        f'<iframe width="{width}" height="800" srcdoc="{page}"></iframe>' for width in (340, 1200)
    )
    number = found.themes["theme"].tolist().index(theme_with(found, "toilets")["theme"])
    (tmp_path / "frames.html").write_text(
        f"<meta charset=utf-8>{frames}{CLICK.replace('THEME', str(number))}", encoding="utf-8"
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking"
    flags += " --disable-component-update" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}/p",
        "--dump-dom",
        (tmp_path / "frames.html").as_uri(),
    ]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    for seen in json.loads(html.unescape(re.search("<body>(.*)</body>", dump, re.S)[1])):
        assert (seen["overflow"], seen["foreign"]) == (0, 0)
        assert seen["sections"] == ["findings", "themes", "quotes", "costs", "comparison", "trends"]
        assert all(f"The toilets were filthy {MARKUP}. row" in text for text in seen["shown"])
