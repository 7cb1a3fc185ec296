"""Time and memory as the data grows: python -m benchmarks.growth --data reviews.csv --sizes 100000 300000

The reviews are synthetic: copies of the data, each with users and products of its own, but for one user who
has a sixth of all. Memory is the peak of anonymous memory, since the system can drop mapped pages when it
needs room. It is read from /proc, so this runs on Linux only.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.speed_hsent import HSENT, TINY_ENCODER
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.tables import table_writer

_PREDICTED = 1000


def write_copies(table: pd.DataFrame, size: int, path: Path) -> None:
    with table_writer(path) as write:
        for copy, start in enumerate(range(0, size, len(table))):
            user = (table["user"] + f"/{copy}").where(table.index % 6 > 0, "prolific")
            text = table["text"] + f" {size} {copy}"
            made = table.assign(user=user, product=table["product"] + f"/{copy}", text=text)
            write(made.assign(brand=made["product"].str[-5:], country=user.str[-4:])[: size - start])


def measured(*arguments: object) -> tuple[float, float]:
    """The processor seconds and peak anonymous megabytes of `hsent` with these arguments."""
    before, peak = os.times(), 0
    with subprocess.Popen([*HSENT, *map(str, arguments), "--device=cpu"], stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
                peak = max(peak, int(found[1]))
            time.sleep(0.02)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, peak * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200_000, 2_000_000])
    parser.add_argument("--encoder", default=TINY_ENCODER)
    parser.add_argument("--attributes", action="store_true", help="with a synthetic brand and country")
    args = parser.parse_args()
    table = load_reviews(args.data).table.astype({"user": str, "product": str})
    table = table.assign(date=pd.to_datetime(table["date"], unit="D")).drop(columns="split")
    more = ["--product-attribute=brand", "--user-attribute=country"] if args.attributes else []
    print("| Synthetic reviews | Seconds to train | Memory to train | Memory to predict |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        path, model = Path(scratch, "reviews.csv"), Path(scratch, "model")
        for size in args.sizes:
            write_copies(table, size, path)
            seconds, training = measured(
                "train", "--data", path, "--preset=fast", "--encoder", args.encoder, "--out", model, *more
            )
            write_copies(table, _PREDICTED, path)
            _, predicting = measured("predict", model, path)
            print(f"| {size:,} | {seconds:.0f} | {training:,.0f} MB | {predicting:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
