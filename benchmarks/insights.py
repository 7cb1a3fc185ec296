"""Are changes found, and only real ones? python -m benchmarks.insights DATA/reviews/airlines.csv.gz

A synthetic complaint is added to 8% of one product's reviews from one date on, and should be reported.
With dates and products shuffled, nothing should be. `speed` times the command beside `opinions`, `memory`
runs it on 100,000 reviews, and `page` times a page of 20,000 in Chromium. Those two use copies.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.speed_keyext import run
from hetero_sentiment import insights
from hetero_sentiment.opinions.tagger import TEXTS_AT_ONCE
from hetero_sentiment.reviews.table import load_reviews

PLANTED = {  # Half are new subjects, and half are kin to a large theme.
    "carpet": ("The carpet was filthy and smelled of mould.", "There was a stained, sticky carpet."),
    "seatbelt": ("My seatbelt was frayed and would not fasten.", "The seatbelt was broken."),
    "kiosk": ("The kiosk kept crashing.", "The self-service kiosk was useless and slow."),
    "coffee": ("The coffee was burnt and undrinkable.", "They served cold, bitter coffee."),
    "air conditioning": ("The air conditioning was far too cold.", "The air conditioning did not work."),
    "blanket": ("The blanket was dirty and torn.", "I was given a thin, smelly blanket."),
    "parking": ("The parking was a chaotic rip-off.", "Parking was impossible to find."),
    "charger": ("The charger was dead the whole way.", "The charger did not work at all."),
    "wheelchair": ("The wheelchair service was terrible.", "The wheelchair they brought was filthy."),
    "armrest": ("The armrest was loose and sharp.", "My armrest was broken."),
}
UNTRIED = {  # No setting was chosen with these in view.
    "headphones": ("The headphones only worked in one ear.", "My headphones crackled all the time."),
    "insects": ("There were cockroaches in the galley.", "I saw insects crawling on the wall."),
    "window blind": ("The window blind was jammed.", "My window shade would not close."),
    "announcements": ("The announcements were deafening.", "Announcements were far too loud."),
    "voucher": ("The voucher they gave me had expired.", "My voucher was refused as invalid."),
    "stroller": ("They broke our stroller.", "Our stroller came back with a wheel missing."),
    "reading light": ("The reading light kept flickering.", "My reading light would not turn on."),
    "allergy": ("They ignored my nut allergy.", "I was served nuts despite my allergy."),
    "tray table": ("The tray table was sticky and cracked.", "My tray table kept falling down."),
    "fumes": ("The cabin stank of fuel.", "There was a sickening smell of fumes."),
}
SHARE, NEAR_DAYS = 0.08, 183
PARTS = ("planted", "untried", "shuffled", "speed", "memory", "page")
_HSENT = [sys.executable, "-m", "hsent_cli"]


def planted(reviews: pd.DataFrame, complaints: dict[str, tuple[str, str]], seed: int) -> None:
    """The reviews that change go last, so that the others come from the cache."""
    print("| Complaint | Product | From | Reviews | Found as | From |\n" + "|---" * 6 + "|")
    products = reviews["product"].value_counts().index[:5]
    for trial, (subject, sentences) in enumerate(complaints.items()):
        random, product = np.random.default_rng([seed, trial]), products[trial % len(products)]
        days = reviews.loc[reviews["product"] == product, "date"].dropna()
        start = days.quantile(random.uniform(0.3, 0.7)).floor("D")
        rows = days[days >= start].sample(frac=SHARE, random_state=random).index
        changed = reviews.loc[rows].assign(
            text=reviews["text"][rows] + " " + random.choice(sentences, len(rows))
        )
        found = insights(pd.concat([reviews.assign(id=reviews.index), changed.assign(id=rows)]))
        ours = found.mentions.query("row > @reviews.shape[0] and polarity == 'negative'")
        ours = ours[ours["sentence"].str.contains("|".join(sentences))]
        for row in found.changes.query(
            "value == @product and polarity == 'negative' and after > before"
        ).itertuples():
            share = (ours["issue"].isin([row.issue]) if row.issue else ours["theme"] == row.theme).mean()
            if share >= 1 / 3 and abs(pd.Timestamp(row.since) - start).days <= NEAR_DAYS:
                answer = f"{row.theme}: {row.issue or 'the whole theme'} | {row.since}"
                break
        else:
            answer = "missed |"
        print(f"| {subject} | {product} | {start:%Y-%m-%d} | {len(rows)} | {answer} |", flush=True)


def shuffled(reviews: pd.DataFrame, seed: int, runs: int = 20) -> None:
    alarms = 0
    for trial in range(runs):
        random = np.random.default_rng([seed, trial])
        found = insights(
            reviews.assign(**{name: random.permutation(reviews[name]) for name in ("product", "date")})
        )
        alarms += bool(len(found.changes) + len(found.differences))
    print(f"With dates and products shuffled, {alarms} of {runs} runs report a change or a difference.")


def speed(reviews: pd.DataFrame, home: str) -> None:
    (reviews := reviews[:2000]).to_csv(file := f"{home}/reviews.csv", index=False)
    commands = {
        "`opinions`": ["opinions", file],
        "`insights`": ["insights", file, "-o", f"{home}/page.html"],
        "`insights` again, with other flags": [
            "insights",
            file,
            "--period",
            "year",
            "-o",
            f"{home}/page.html",
        ],
    }
    print(f"| {len(reviews):,} reviews | Seconds |\n|---|---|")
    for name, arguments in commands.items():
        print(f"| {name} | {run([*_HSENT, *arguments], HSENT_HOME=home)[0]:.0f} |", flush=True)


def pieced(reviews: pd.DataFrame, count: int, words: int) -> pd.DataFrame:
    """Synthetic reviews of about so many words, each of random sentences of the real ones."""
    random, sentences = (
        np.random.default_rng(0),
        reviews["text"].str.split(r"(?<=\.) ", regex=True).explode().dropna(),
    )
    drawn = random.choice(sentences, (count, round(words / sentences.str.split().str.len().mean())))
    return reviews.sample(count, replace=True, random_state=0).assign(text=list(map(" ".join, drawn)))


def copied(reviews: pd.DataFrame, count: int) -> pd.DataFrame:
    """At least so many, in whole batches, so that the copies' mentions come from the cache."""
    whole = reviews[: len(reviews) // TEXTS_AT_ONCE * TEXTS_AT_ONCE]
    return pd.concat([whole] * -(-count // len(whole)), ignore_index=True)


def memory(reviews: pd.DataFrame, home: str) -> None:
    for count in (1, 100_000):
        (table := copied(pieced(reviews, 5200, 50), count)).to_csv(file := f"{home}/many.csv", index=False)
        peak = run([*_HSENT, "insights", file, "--keep-repeats", "-o", f"{home}/many.html"])[1]
        print(f"{len(table):,} reviews of 50 words take {peak:,.0f} MB.", flush=True)


def page(reviews: pd.DataFrame, home: str) -> None:
    from playwright.sync_api import sync_playwright

    insights(copied(reviews, 20_000), keep_repeats=True).save(file := Path(home, "workbench.html"))
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        tab.goto(file.as_uri())
        tab.wait_for_selector("body[data-ready]")
        opened = time.perf_counter() - began
        tab.fill("#search input", "the seat")
        began = time.perf_counter()
        tab.keyboard.press("Enter")
        tab.wait_for_function("() => document.querySelector('#list li')")
        print(f"The page has {file.stat().st_size / 1e6:.1f} MB, and opens in {opened:.2f} s.", end=" ")
        print(f"A first search takes {time.perf_counter() - began:.2f} s, for {tab.inner_text('#count')}.")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS[:3])
@click.option("--seed", type=int, default=0)
def main(data: Path, parts: tuple[str, ...], seed: int) -> None:
    """DATA is a file of dated reviews of a few products."""
    reviews = load_reviews(data, rated=False).table[["product", "rating", "date", "text"]]
    reviews = reviews.assign(
        date=pd.to_datetime(reviews["date"], unit="D"), product=reviews["product"].astype(str)
    )
    for name, complaints in {"planted": PLANTED, "untried": UNTRIED}.items():
        if name in parts:
            planted(reviews, complaints, seed)
    if "shuffled" in parts:
        shuffled(reviews, seed)
    with tempfile.TemporaryDirectory() as home:
        if "speed" in parts:
            reviews[:20].to_csv(few := f"{home}/few.csv", index=False)
            for lang in ("en", "de"):  # Prepares the encoders, which happens once.
                run([*_HSENT, "opinions", few, "--lang", lang], HSENT_HOME=home)
        for part in (part for part in (speed, memory, page) if part.__name__ in parts):
            part(reviews, home)


if __name__ == "__main__":
    main()
