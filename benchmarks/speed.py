"""Our speed beside the peers', in one run: python -m benchmarks.speed --reviews FILE --keyphrases FOLDER

Run it on an idle machine, with the peers of benchmarks/requirements.txt installed.
"""

import argparse
import os
import platform
import re
from pathlib import Path

from benchmarks import speed_hsent, speed_keyext
from hsent_core.encoder.hardware import choose_precision, thread_count, training_precision

# Growth comes first: on Linux a child's peak memory starts at its parent's, which the peers swell.
PARTS = {
    "keyext-growth": (speed_keyext.growth, "keyphrases"),
    "keyext-cold": (speed_keyext.cold, "keyphrases"),
    "hsent-cold": (speed_hsent.cold, "reviews"),
    "keyext-warm": (speed_keyext.warm, "keyphrases"),
    "encoding": (speed_hsent.encoding, "reviews"),
    "fine-tuning": (speed_hsent.fine_tuning, "reviews"),
}


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"{named[1] if named else platform.processor()}, {thread_count()} of {os.cpu_count()} cores; "
        f"inference in {choose_precision('auto', 'cpu')}, training in {training_precision('cpu')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, help="a table of about 30,000 reviews")
    parser.add_argument("--keyphrases", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    chosen = [part for name, part in PARTS.items() if name in args.only]
    for missing in {needed for _, needed in chosen if getattr(args, needed) is None}:
        parser.error(f"these parts need --{missing}")
    print(machine(), flush=True)
    for measure, needed in chosen:
        print()
        measure(getattr(args, needed))


if __name__ == "__main__":
    main()
