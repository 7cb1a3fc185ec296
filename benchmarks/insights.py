"""Are changes found, and only real ones? python -m benchmarks.insights DATA/reviews/airlines.csv.gz

A synthetic complaint is added to 8% of one product's reviews from one date on, and should be reported.
With dates and products shuffled, nothing should be. `--parts speed` times the command beside `opinions`.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed_keyext import run
from hetero_sentiment.analysis import cache
from hetero_sentiment.analysis.figures import Figures, compute
from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.discovery import discover
from hetero_sentiment.analysis.themes.wording import Wording
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.encoder import Vectors
from hsent_core.progress import silent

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
SHARE, NEAR_DAYS = 0.08, 183


class _Remembering(Wording):
    """The trials differ in few clauses, so each is encoded once."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, super().embed(new), strict=True))
        return np.array([self._known[text] for text in texts]) if len(texts) else super().embed([])


def analyse(mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording) -> tuple[pd.DataFrame, Figures]:
    codebook = discover(mentions, reviews, wording)
    coded = mentions.join(Coder(codebook, wording).code(mentions))
    return coded, compute(coded, codebook, reviews, reviews[["product"]], nps=False)


def planted(mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording, seed: int) -> None:
    print("| Complaint | Product | From | Reviews | Theme | Reported from |\n" + "|---" * 6 + "|")
    products = reviews["product"].value_counts().index[:5]
    for trial, (subject, sentences) in enumerate(PLANTED.items()):
        random, product = np.random.default_rng([seed, trial]), products[trial % len(products)]
        days = reviews.loc[reviews["product"] == product, "date"]
        start = days.quantile(random.uniform(0.3, 0.7))
        rows = days[days >= start].sample(frac=SHARE, random_state=random).index
        texts = reviews["text"][rows] + " " + random.choice(sentences, len(rows))
        again = pd.concat(
            [mentions[~mentions["row"].isin(rows)], cache.tagged(texts, None, "en", "auto", silent)],
            ignore_index=True,
        )
        coded, figures = analyse(again, reviews.assign(text=texts.combine_first(reviews["text"])), wording)
        ours = coded["row"].isin(rows) & coded["sentence"].str.contains("|".join(sentences))
        theme = coded["theme"][ours & (coded["polarity"] == "negative")].mode().get(0)
        changes = figures.changes
        found = changes[
            (changes["value"] == product) & (changes["theme"] == theme) & (changes["polarity"] == "negative")
        ]
        since = next(iter(found["since"][found["after"] > found["before"]]), None)
        true = np.datetime64(int(start), "D")
        near = since and abs(np.datetime64(since) - true) <= np.timedelta64(NEAR_DAYS, "D")
        print(
            f"| {subject} | {product} | {true} | {len(rows)} | {theme} | {since}{' (missed)' * (not near)} |",
            flush=True,
        )


def shuffled(mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording, seed: int) -> None:
    alarms = 0
    for trial in range(10):
        random = np.random.default_rng([seed, trial])
        mixed = reviews.assign(
            **{name: random.permutation(reviews[name].to_numpy()) for name in ("product", "date")}
        )
        figures = analyse(mentions, mixed, wording)[1]
        alarms += bool(len(figures.changes) + len(figures.differences))
    print(
        f"With dates and products shuffled, {alarms} of 10 runs report a change or a difference.", flush=True
    )


def speed(data: Path) -> None:
    hsent, table = [sys.executable, "-m", "hsent_cli"], pd.read_csv(data)
    with tempfile.TemporaryDirectory() as home:
        small, warm, page = (f"{home}/{name}" for name in ("small.csv", "warm.csv", "page.html"))
        table.sample(frac=0.1, random_state=0).to_csv(small, index=False)
        table[:20].to_csv(warm, index=False)
        run([*hsent, "insights", warm], HSENT_HOME=home)  # Prepares the encoders, which happens once.
        commands = {
            "`opinions`": ["opinions", str(data)],
            "`insights`": ["insights", str(data), "-o", page],
            "`insights` again, with other flags": ["insights", str(data), "--period", "year", "--json"],
            "`insights` on a tenth of the rows": ["insights", small, "-o", page],
        }
        print(f"| {len(table):,} reviews | Seconds |\n|---|---|")
        for name, arguments in commands.items():
            print(f"| {name} | {run([*hsent, *arguments], HSENT_HOME=home)[0]:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a CSV file of dated reviews of a few products")
    parser.add_argument(
        "--parts", nargs="+", choices=["planted", "shuffled", "speed"], default=["planted", "shuffled"]
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if "speed" in args.parts:
        speed(args.data)
    wording = _Remembering()
    for trials in (trials for trials in (planted, shuffled) if trials.__name__ in args.parts):
        reviews = load_reviews(args.data, rated=False).table
        trials(cache.tagged(reviews["text"], None, "en", "auto", silent), reviews, wording, args.seed)


if __name__ == "__main__":
    main()
