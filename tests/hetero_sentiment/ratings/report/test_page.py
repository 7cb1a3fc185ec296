import html
import json
import os
import re
import shutil
import subprocess

import pytest

from hetero_sentiment import UsageError

MARKUP = '"><img src=x><script>alert(1)</script>{{7*7}}'
SECTIONS = [
    *("scores", "confusion", "aspects", "calibration", "learning", "user-degree", "product-degree"),
    *("products", "users", "contradictions"),
]
MEASURE = """<script>onload = () => {
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      spilling: all("section").filter(section => section.scrollWidth > section.clientWidth + 1).length,
      sections: all("section[id]").filter(section => section.offsetHeight > 50).map(section => section.id),
      columns: new Set(all(".cards > section").map(section => section.offsetLeft)).size,
      foreign: all("script, img, link, [src], [href]").length,
      text: ["aspects", "products", "users", "contradictions"].map(id => page.getElementById(id).innerText),
    };
  }));
}</script>"""


def test_a_model_without_aspects_gets_every_section(model, reviews, tmp_path):
    page = model.report(reviews, out=tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
    assert re.findall('<section id="(.*?)"', page) == SECTIONS
    assert "hsent train --aspects" in page
    result = model.metrics["test"]
    for row in (result, result["majority"]):
        assert re.search(rf"<td>{row['accuracy']:.1%}</td>\s*<td>{row['rmse']:.3f}</td>", page)


def test_a_planted_contradiction_comes_first(model, reviews):
    planted = reviews.copy()
    planted.loc[9, ["rating", "text"]] = [1, "Superb battery, excellent screen, great keyboard. I love it."]
    assert re.search("<blockquote.*?>(.*?)<", model.report(planted))[1] == planted["text"][9]


def test_a_folder_is_not_replaced_by_the_page(model, reviews, tmp_path):
    with pytest.raises(UsageError, match="is a folder"):
        model.report(reviews, out=tmp_path)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_in_a_browser_it_fits_and_markup_stays_text(train_small, reviews, tmp_path):
    odd = reviews.assign(
        user=MARKUP + reviews["user"] + "W" * 60,
        product=MARKUP + reviews["product"],
        text=reviews["text"].str.replace(r"(?i)\b(is|was|poor|great)\b", r"\1 <ok>", regex=True)
        + MARKUP
        + "x" * 90,
    )
    page = html.escape(train_small(odd, aspects=True, epochs=1).report(odd))
    frames = [f'<iframe width="{width}" height="800" srcdoc="{page}"></iframe>' for width in (340, 1400)]
    (tmp_path / "frames.html").write_text(f"<meta charset=utf-8>{''.join(frames)}{MEASURE}", encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={tmp_path}/p",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "frames.html").as_uri()]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    phone, wide = json.loads(html.unescape(re.search("<body>(.*)</body>", dump, re.S)[1]))
    assert (phone["columns"], wide["columns"]) == (1, 2)
    for seen in (phone, wide):
        assert (seen["overflow"], seen["spilling"], seen["foreign"]) == (0, 0, 0)
        assert seen["sections"] == SECTIONS
        assert "<ok>" in seen["text"][0]
        assert all(MARKUP in text for text in seen["text"][1:])
