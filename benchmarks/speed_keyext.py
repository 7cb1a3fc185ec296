"""keyext's parts of `benchmarks.speed`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.keyphrases_data import read_set, sample
from hsent_core.encoder import DEFAULT_ENCODER

ARTICLE = Path(__file__).parents[1] / "examples" / "article.txt"
KEYEXT = [sys.executable, "-c", "from hsent_cli.keyext import main; main()"]
KEYBERT = f"""
from keybert import KeyBERT
print(KeyBERT({DEFAULT_ENCODER!r}).extract_keywords(open({str(ARTICLE)!r}).read(), top_n=15))
"""


def run(command: list[str], **environment: str) -> tuple[float, float]:
    """The seconds and peak megabytes of a fresh process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, **environment})
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def growth(data: Path) -> None:
    abstracts = [d for part in ("test", "dev", "train") for d in read_set(data, f"inspec.{part}")[None]]
    book = "\n\n".join(document.text for document in read_set(data, "semeval2010.test")[None])
    records = [json.dumps({"title": d.title, "text": d.text}) + "\n" for d in abstracts]
    inputs = {
        "abstracts": (".jsonl", 500, lambda size: "".join(islice(cycle(records), size))),
        "characters in one document": (".txt", 200_000, lambda size: book[:size]),
    }
    print("| Input | Seconds | Peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for unit, (suffix, usual, content) in inputs.items():
            for size in (usual, 10 * usual):
                (path := Path(scratch, f"input{suffix}")).write_text(content(size), encoding="utf-8")
                seconds, megabytes = run([*KEYEXT, "rank", str(path), "--format", "jsonl"])
                print(f"| {size:,} {unit} | {seconds:.1f} | {megabytes:,.0f} MB |", flush=True)


def cold(data: Path) -> None:
    commands = [[sys.executable, "-c", KEYBERT], [*KEYEXT, "rank", str(ARTICLE)], [*KEYEXT, "--help"]]
    # In turns, so that a slow spell hits all alike. Offline, so that KeyBERT does not wait for the hub.
    rounds = [[run(command, HF_HUB_OFFLINE="1")[0] for command in commands] for _ in range(3)]
    theirs, ours, usage = map(statistics.median, zip(*rounds, strict=True))
    print("| One article, from a cold process | Seconds |\n|---|---|")
    print(f"| A KeyBERT script | {theirs:.1f} |")
    print(f"| `keyext rank` | {ours:.1f}, {theirs / ours:.1f} times as fast |")
    print(f"| `keyext --help` | {usage:.2f} |", flush=True)


def warm(data: Path, most: int | None = 150) -> None:
    from benchmarks.keyphrases import ours
    from benchmarks.keyphrases_peers import keybert, yake
    from keyext import KeyphraseExtractor

    extractors = {
        "KeyBERT with KeyphraseVectorizers": keybert("en"),
        "`keyext`": ours(KeyphraseExtractor()),
        "`keyext --ranker light`": ours(KeyphraseExtractor(ranker="light")),
        "YAKE": yake("en"),
    }
    for extract in extractors.values():
        extract(sample(data, "inspec.dev", 4))
    cells: dict[str, list[str]] = {name: [] for name in extractors}
    for documents in (sample(data, name, most) for name in ("inspec.test", "www")):
        seconds = dict.fromkeys(extractors, 0.0)
        # In turns, so that a slow spell hits all alike. Ours share the tagger's memory of words, and the
        # default goes first, so it gains nothing from the others.
        for half in (documents[::2], documents[1::2]):
            for name, extract in extractors.items():
                started = time.perf_counter()
                extract(half)
                seconds[name] += time.perf_counter() - started
        slowest = seconds["KeyBERT with KeyphraseVectorizers"]
        for name, taken in seconds.items():
            cells[name].append(f"{taken:.1f} ({slowest / taken:.1f})")
    print("| Seconds after loading (times as fast as KeyBERT) | Inspec test | www |\n|---|---|---|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |", flush=True)
