"""`hsent train --data yelp14` from download to saved model, on synthetic data: python -m benchmarks.rehearsal

The real archive can't be had, so one with its layout and its counts of reviews, users and products is served
on loopback. This shows that the command runs, and what it costs. Its scores mean nothing.
"""

import argparse
import os
import re
import tempfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import py7zr

from benchmarks.growth import measured
from benchmarks.speed_hsent import TINY_ENCODER
from hetero_sentiment.reviews.demo import demo_reviews
from hetero_sentiment.reviews.named_sets import ARCHIVE, BENCHMARKS

USERS, PRODUCTS = 4818, 4194


def write_archive(path: Path) -> float:
    """Write the three splits as Tang et al. do, and return the mean number of words in a review."""
    stem, counts = BENCHMARKS["yelp14"]
    reviews, rng = demo_reviews(sum(counts.values())), np.random.default_rng(0)
    lines = [
        f"-user{rng.integers(USERS)}\t\tshop{rng.integers(PRODUCTS)}\t\t{rating}\t\t{_tokens(text)}\n"
        for rating, text in zip(reviews["rating"], reviews["text"], strict=True)
    ]
    with py7zr.SevenZipFile(path, "w") as archive:
        for split, count in counts.items():
            archive.writestr("".join(lines[:count]), f"dataset/{stem}-seg-20-20.{split}.ss")
            del lines[:count]
    return reviews["text"].str.split().str.len().mean()


def _tokens(text: str) -> str:
    return re.sub(r"(?<=[.!]) ", " <sssss> ", re.sub(r"[.,!]|n't|'s", r" \g<0>", text.lower()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default=TINY_ENCODER)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        words = write_archive(Path(scratch, ARCHIVE))
        with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=scratch)) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            # A cache of its own, or a later run would take these reviews for the real ones.
            os.environ["HSENT_HOME"] = str(Path(scratch, "cache"))
            os.environ["HSENT_MIRROR"] = f"http://127.0.0.1:{server.server_port}"
            seconds, megabytes = measured(
                "train", "--data", "yelp14", "--encoder", args.encoder, "--out", Path(scratch, "model")
            )
            server.shutdown()
    print(f"Synthetic reviews of {words:.0f} words: {seconds:.0f} s, and at most {megabytes:,.0f} MB.")


if __name__ == "__main__":
    main()
