"""The page in a real browser."""

import shutil
import tomllib

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from hetero_sentiment import insights

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")

OPEN_EVERY_NUMBER = """async () => {
  const wrong = [], links = [...document.querySelectorAll("a[data-reviews]")];
  for (const link of links) {
    if (location.hash !== link.hash)
      await new Promise(done => { onhashchange = done; location.hash = link.hash; });
    const shown = link.querySelector("[data-shows=count]")?.textContent ?? link.dataset.reviews;
    while (!document.querySelector("#show-more").hidden) document.querySelector("#show-more").click();
    const listed = document.querySelectorAll("#list li").length;
    if (listed !== Number(shown)) wrong.push([link.hash, shown, listed]);
  }
  return [links.length, wrong];
}"""


@pytest.fixture(scope="module")
def table(survey, markup):
    more = [
        f"😀 The wifi was useless {markup}. I will never come back.",
        "Please add\nvegan dishes.",
        "=1+1 rude staff",
    ]
    extra = pd.DataFrame(
        {"text": more, "Region": "North", "date": "2024-08-30", "rating": 1, "id": ["x", "y", "z"]}
    )
    both = pd.concat([extra, survey], ignore_index=True)
    return both.assign(branch=[f"Branch number {n % 7}" for n in both.index])


@pytest.fixture(scope="module")
def report(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    table.to_csv(folder / "survey.csv", index=False)
    insights(folder / "survey.csv", by=["region", "branch"]).save(folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    tabs, faults = [], []

    def open_page(file, width=1280, address=""):
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 800}))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: faults.append(dialog.message))
        tab.on(
            "request",
            lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request),
        )
        tab.goto(file.as_uri() + address)
        tab.wait_for_selector("body[data-ready]")
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert not faults


def check_accessible(tab):
    found = Axe().run(tab).response["violations"]
    assert not [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")]
    assert tab.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


def downloaded(tab, button):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=button).click()
    return download.value.path()


@pytest.mark.parametrize("width", [1280, 375])
def test_from_a_number_to_a_whole_review_and_back(visit, report, width):
    tab = visit(report, width)
    check_accessible(tab)
    tab.locator("#issues a").first.click()
    expect(tab.locator("#count")).to_have_text("60 reviews")
    check_accessible(tab)
    assert tab.locator(".facts").first.inner_text().endswith("2024-05-01 · rated 5 · row 126 · id r121")
    tab.locator("#list a").first.click()
    expect(tab.locator(".whole mark")).to_have_text("The toilets were filthy")
    expect(visit(report, width, "#" + tab.url.partition("#")[2]).locator(".whole")).to_have_text(
        tab.inner_text(".whole")
    )
    check_accessible(tab)
    tab.go_back()
    expect(tab.locator("#list li")).to_have_count(50)
    tab.go_back()
    expect(tab.locator("#issues a").first).to_be_focused()
    expect(tab.locator("#issues a").first).to_be_in_viewport()


@pytest.mark.parametrize("since", [None, "2024-05"])
def test_every_number_opens_so_many_reviews(visit, table, tmp_path, since):
    insights(table, by="region", since=since).save(tmp_path / "r.html")
    count, wrong = visit(tmp_path / "r.html").evaluate(OPEN_EVERY_NUMBER)
    assert count > 80 and not wrong


@pytest.mark.parametrize("width", [1280, 375])
def test_search_and_filters(visit, report, table, width):
    tab = visit(report, width)
    tab.get_by_label("Search the reviews").fill("STAFF")
    tab.keyboard.press("Enter")
    wanted = table[table["text"].str.contains("staff")]
    expect(tab.locator("#count")).to_have_text(f"{len(wanted)} reviews")
    if width == 375:
        tab.locator("summary").click()
    tab.get_by_label("Segment").select_option(label="North")
    tab.get_by_label("Rating").select_option("3")
    tab.get_by_label("Until").fill("2024-03-31")
    wanted = wanted.query("Region == 'North' and rating == 3 and date <= '2024-03-31'")
    expect(tab.locator("#count")).to_have_text(f"{len(wanted)} reviews")
    assert pd.read_csv(downloaded(tab, "Download the list"))["id"].tolist() == wanted["id"].tolist()


def test_users_text_stays_text(visit, report, markup):
    tab = visit(report, address="#reviews?intent=leaving")
    tab.locator("#list a").click()
    expect(tab.locator(".whole mark")).to_have_text("I will never come back")  # After an emoji.
    tab.go_back()
    tab.get_by_label("Intent").select_option("")
    tab.get_by_label("Words").fill("<img src=x")
    tab.keyboard.press("Enter")
    expect(tab.locator("#list a")).to_contain_text(markup)
    assert tab.locator("img, link, [src]").count() == 0
    tab.get_by_label("Words").fill("=1+1")
    tab.keyboard.press("Enter")
    expect(tab.locator(".facts")).to_contain_text("row 4 ")  # After a cell of two lines.
    assert pd.read_csv(downloaded(tab, "Download the list"))["text"].item() == "'=1+1 rude staff"


@pytest.mark.parametrize("width", [1280, 375])
def test_corrections_reach_the_next_run(visit, report, table, found, place, markup, width):
    (toilets, _), (price, _), (staff, _) = (place(found, words) for words in ("filthy", "too high", "rude"))
    tab = visit(report, width)
    for theme, name in ((toilets, markup), (price, staff)):
        tab.goto(f"{report.as_uri()}#reviews?theme={theme}")
        expect(tab.locator("#rename input")).to_have_value(theme)
        tab.locator("#rename input").fill(name)
        tab.get_by_role("button", name="Rename").click()
    for words, button in (("Unfriendly", "Move it"), ("impolite", "It is no complaint")):
        tab.goto(f"{report.as_uri()}#reviews?polarity=negative&q={words}")
        tab.locator("#list p", has_text=words).get_by_role("button").first.click()
        check_accessible(tab)
        tab.get_by_label("Issue, old or new").fill("A cold welcome")
        tab.get_by_role("button", name=button).click()
    tab.reload()
    expect(tab.locator("#corrections b")).to_have_text("4 corrections.")
    assert not tab.evaluate(OPEN_EVERY_NUMBER)[1]
    codebook = downloaded(tab, "Download the codebook")
    assert price not in tomllib.loads(codebook.read_text("utf-8"))["themes"]
    again = insights(table, themes=codebook)
    assert [place(again, words)[0] for words in ("filthy", "too high")] == [markup, staff]
    assert place(again, "Unfriendly") == (staff, "A cold welcome")
    assert set(again.mentions[again.mentions["clause"].str.contains("impolite")]["polarity"]) == {"neutral"}
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("#corrections b")).to_have_text("3 corrections.")


def test_a_stated_change_opens_its_own_chart(visit, report):
    tab = visit(report)
    tab.locator("#findings li", has_text="rose").get_by_text("See the chart").click()
    chart = tab.locator("figure:target")
    expect(chart).to_contain_text("rose")
    counts = [int(link.get_attribute("data-reviews")) for link in chart.locator(".trend a").all()]
    assert counts == [0, 0, 0, 0, 16, 15, 15, 14]


def test_a_table_or_a_chart_is_one_stop(visit, report):
    tab = visit(report)
    tab.locator("#themes a").first.focus()
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#themes a").nth(2)).to_be_focused()
    tab.keyboard.press("Tab")
    assert not tab.evaluate("document.querySelector('#themes').contains(document.activeElement)")
    assert tab.locator("#report a:not([tabindex='-1'])").count() < 60


def test_in_print_nothing_is_shrunk_or_lost(visit, report, tmp_path):
    import pypdfium2

    visit(report).pdf(path=tmp_path / "r.pdf", format="A4")
    pages = [page.get_textpage() for page in pypdfium2.PdfDocument(tmp_path / "r.pdf")]
    text = " ".join(" ".join(page.get_text_range().split()) for page in pages)
    assert all(f"number {n}" in text for n in range(7)) and "Search" not in text
    boxes = [
        page.get_charbox(at, loose=True)
        for page in pages
        for at in range(page.count_chars())
        if page.get_text_range(at, 1) == "e"
    ]
    assert min(top - bottom for _, bottom, _, top in boxes) >= 7


def test_past_its_size_the_counts_stay_exact_and_a_list_says_that_it_is_a_sample(
    visit, found, tmp_path, monkeypatch
):
    monkeypatch.setattr("hetero_sentiment.analysis.report.payload.MAX_BYTES", 2500)
    found.save(tmp_path / "r.html")
    tab = visit(tmp_path / "r.html")
    tab.locator("#issues a").first.click()
    expect(tab.locator("#count")).to_contain_text("a sample of the 60")
    assert 5 <= tab.locator("#list li").count() < 50
