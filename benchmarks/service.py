"""The service's latency, and its behaviour under load: python -m benchmarks.service MODEL reviews.csv

Clients call all four routes with real reviews, each made new by invented words. Afterwards every tenth
request is sent again, one at a time, and its answer compared.
"""

import argparse
import http.client
import json
import random
import re
import string
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.results import markdown
from hsent_core.encoder import Encoder

ROUTES = ("predict", "explain", "opinions", "keyphrases")


class Call(NamedTuple):
    route: str
    body: dict[str, Any]
    status: int
    answer: bytes
    seconds: float


class Client:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def post(self, route: str, body: dict[str, Any]) -> Call:
        began = time.perf_counter()
        self._connection.request(
            "POST", f"/v1/{route}", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        response = self._connection.getresponse()
        return Call(route, body, response.status, response.read(), time.perf_counter() - began)


def latency(port: int, model: Path, reviews: list[dict[str, str]]) -> str:
    encoder, client, pairs = Encoder(model / "encoder", device="cpu"), Client(port), []
    encoder.embed(["Ready."])
    for review in reviews[:200]:
        began = time.perf_counter()
        encoder.embed([review["text"]])
        pairs.append((time.perf_counter() - began, client.post("predict", {"reviews": [review]}).seconds))
    bare, served = 1000 * np.median(pairs, axis=0)
    return f"One review: {served:.1f} ms over HTTP, and {bare:.1f} ms for the bare encoder (medians)."


def load(port: int, server: psutil.Process, reviews: list[dict[str, str]], clients: int, seconds: int) -> str:
    end = time.monotonic() + seconds

    def work(seed: int) -> list[Call]:
        rng, client, calls = random.Random(seed), Client(port), []
        while time.monotonic() < end:
            route, review = rng.choice(ROUTES), rng.choice(reviews)
            new = " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(5))
            review = review | {"text": f"{review['text']} {new}."}
            bodies: dict[str, dict[str, Any]] = {"predict": {"reviews": [review]}, "explain": review}
            calls.append(client.post(route, bodies.get(route, {"texts": [review["text"]]})))
        return calls

    with ThreadPoolExecutor(clients) as pool:
        working, memory = pool.map(work, range(clients)), []
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(f"{server.memory_info().rss / 2**20:,.0f}")
        calls = [call for some in working for call in some]
    client, again = Client(port), calls[::10]
    differing = sum(client.post(call.route, call.body).answer != call.answer for call in again)
    rows = [
        ["Requests a second", f"{len(calls) / seconds:.1f}"],
        ["99th percentile", f"{np.percentile([call.seconds for call in calls], 99):.2f} s"],
        ["Errors", f"{sum(call.status != 200 for call in calls)} of {len(calls):,}"],
        ["Unlike a serial run", f"{differing} of {len(again):,}"],
        ["Megabytes, after each tenth of the time", "; ".join(memory)],
    ]
    return markdown([f"{clients} clients, {seconds} s", ""], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", help="a CSV file with the columns user, product and text")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=600, help="0 times single requests only")
    args = parser.parse_args()
    table = pd.read_csv(args.data, dtype=str)[["user", "product", "text"]].dropna()
    reviews = table.sample(frac=1, random_state=0).to_dict("records")
    command = [sys.executable, "-m", "hsent_cli", "serve", str(args.model), "--port", "0", "--device", "cpu"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            lines = server.stderr or [""]
            port = next(int(found[1]) for line in lines if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            print(latency(port, args.model, reviews), flush=True)
            if args.seconds:
                print(load(port, psutil.Process(server.pid), reviews, args.clients, args.seconds))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
