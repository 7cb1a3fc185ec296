"""Fine-tuned models in a fair fight: python -m benchmarks.rivals --data reviews.csv

Each model gets the same encoder, inputs and calibration, and a few settings to choose from on dev, of which
no rival has fewer than `best`. The chosen run of each is scored on test, with a paired bootstrap against
`best`. It also tests GNNLM's claims: that the whole beats each half, and that nodes of low degree do worse.
"""

from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from benchmarks.rating_runs import FINE_TUNED, Run, data_name, parser, run, split_reviews
from benchmarks.results import markdown
from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.evaluation.metrics import BUCKETS, degree_buckets
from hetero_sentiment.reviews.options import SPLIT_METHODS
from hetero_sentiment.reviews.scale import Floats
from hsent_core import DEFAULT_ENCODER

LOW_DEGREE = 10
_ENCODER_RATES = (1.5e-4, 3e-4)


def _grid(**choices: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


GRIDS: dict[str, list[dict[str, Any]]] = {
    "best": _grid(encoder_learning_rate=_ENCODER_RATES, learning_rate=(1e-3, 3e-3), try_frozen=(False,)),
    "gnnlm": _grid(encoder_learning_rate=_ENCODER_RATES, learning_rate=(1e-3, 3e-3)),
    "ma-bert": [
        *_grid(encoder_learning_rate=_ENCODER_RATES, attribute_layers=(1, 2)),
        *_grid(encoder_learning_rate=_ENCODER_RATES[:1], attribute_layers=(1,), learning_rate=(1e-3, 3e-3)),
    ],
    "iupc": _grid(encoder_learning_rate=_ENCODER_RATES, learning_rate=(1e-3, 3e-3)),
    "chim": _grid(encoder_learning_rate=_ENCODER_RATES, learning_rate=(1e-3, 3e-3)),
    "gnnlm-text": _grid(encoder_learning_rate=_ENCODER_RATES),
    "gnnlm-graph": _grid(graph_learning_rate=(1e-3, 3e-3)),
    "gnnlm-frozen": _grid(learning_rate=(1e-3, 3e-3)),
    "fast": [{}],
    "majority": [{}],
}
FROM_BEER: dict[str, dict[str, Any]] = {
    "best": {"try_frozen": False},
    "ma-bert": {"learning_rate": 1e-3, "attribute_layers": 1},
    **{model: {"encoder_learning_rate": 3e-4} for model in ("gnnlm", "gnnlm-text", "iupc", "chim")},
}
"""What beer's dev split chose for the two-layer encoder. IUPC and CHIM take GNNLM's."""
_STATES_A_SCORE = r"(?i)\b(?:10|\d(?:[.,]\d)?)\s*(?:/|out of|of)\s*(?:10|ten|5|five)\b|\b\d(?:\.5)? stars?\b"
GNNLM_PARTS = ("gnnlm-text", "gnnlm-graph", "gnnlm-frozen")


def losses(result: Run) -> Floats:
    """(2, reviews): each test review's log loss, and the squared error of its expected rating."""
    of_truth = (result.probabilities * (result.ratings == result.truth[:, None])).sum(1)
    return np.stack(
        [-np.log(of_truth.clip(1e-9)), (result.probabilities @ result.ratings - result.truth) ** 2]
    )


def gap(first: Floats, second: Floats, *, paired: bool = True) -> list[str]:
    """`first` less `second` in log loss and in RMSE, each with its 95% bootstrap interval."""
    cells = []
    for ours, theirs, power in zip(first, second, (1, 0.5), strict=True):

        def difference(a: Floats, b: Floats, axis: int = -1, power: float = power) -> Floats:
            return a.mean(axis) ** power - b.mean(axis) ** power

        found = bootstrap(
            (ours, theirs), difference, paired=paired, n_resamples=2000, method="percentile", rng=0
        )
        low, high = found.confidence_interval
        cells.append(f"{difference(ours, theirs):+.3f} ({low:+.3f} to {high:+.3f})")
    return cells


def _one(table: pd.DataFrame, out: Path, job: tuple[str, dict[str, Any]]) -> Run:
    return run(job[0], table, out, **job[1])


def _tuned(
    table: pd.DataFrame, grids: dict[str, list[dict[str, Any]]], args: Namespace
) -> dict[str, tuple[dict[str, Any], Run]]:
    """For each model, the setting with the least log loss on dev, and its run."""
    limit = {"epochs": args.epochs} if args.epochs else {}
    jobs = [
        (model, {"encoder": args.encoder} | (limit if model in FINE_TUNED else {}) | changes)
        for model in args.models
        for changes in grids[model]
    ]
    with ProcessPoolExecutor(args.jobs, get_context("spawn")) as pool:
        tried = list(zip(jobs, pool.map(partial(_one, table, args.out), jobs), strict=True))
    tried.sort(key=lambda trial: trial[1].dev_nll)
    return {
        model: next((changes, result) for (name, changes), result in tried if name == model)
        for model in args.models
    }


def main() -> None:
    options = parser(__doc__, list(GRIDS))
    options.add_argument("--encoder", default=DEFAULT_ENCODER)
    options.add_argument("--split-by", choices=SPLIT_METHODS, help="in place of the data's own split")
    options.add_argument("--train", type=int, help="keep only so many training reviews")
    options.add_argument("--jobs", type=int, default=1, help="runs at a time; one GPU keeps a dozen busy")
    options.add_argument("--from-beer", action="store_true", help="take beer's settings, and try no others")
    options.add_argument("--epochs", type=int, help="of each fine-tuned model")
    args = options.parse_args()
    table = split_reviews(args.data, args.split_by)
    if args.train:
        table = table.drop(table.query("split == 'train'").sample(frac=1, random_state=0).index[args.train :])
    grids = {model: [FROM_BEER.get(model, {})] for model in GRIDS} if args.from_beer else GRIDS
    chosen = _tuned(table, grids, args)
    loss, rows = {model: losses(result) for model, (_, result) in chosen.items()}, []
    for model, (changes, result) in chosen.items():
        scores = "{accuracy:.1%}|{rmse_expected:.3f}|{nll:.3f}".format(**result.scores()).split("|")
        against = gap(loss[model], loss["best"]) if "best" in loss and model != "best" else ["", ""]
        setting = ", ".join(f"{name} {value}" for name, value in changes.items() if name != "encoder")
        rows.append([f"`{model}`", *scores, *against, setting])
    headers = [
        "Accuracy",
        "RMSE expected",
        "Log loss",
        "Log loss less `best`'s",
        "RMSE less `best`'s",
        "Chosen",
    ]
    print(markdown([data_name(args.data), *headers], rows))
    test, counts = table[table["split"] == "test"], table[table["split"] == "train"]
    parts = {"States no score": ~test["text"].str.contains(_STATES_A_SCORE).to_numpy(bool)}
    for side in SIDES:
        degrees = test[side].astype(str).map(counts[side].astype(str).value_counts()).fillna(0).to_numpy()
        buckets = degree_buckets(degrees)
        parts |= {f"{side.title()} of degree {name}": buckets == at for at, name in enumerate(BUCKETS)}
    rows = [
        [name, part.sum(), *(f"{own[0, part].mean():.3f}" for own in loss.values())]
        for name, part in parts.items()
        if part.sum() >= 20
    ]
    print("\n" + markdown(["Log loss", "Reviews", *(f"`{model}`" for model in loss)], rows))
    if "gnnlm" in loss:
        whole = loss["gnnlm"]
        claims = [
            [f"`{part}` less the whole", *gap(loss[part], whole)] for part in GNNLM_PARTS if part in loss
        ]
        for side in SIDES:
            ids = {split: table[table["split"] == split][side].astype(str) for split in ("train", "test")}
            low = (ids["test"].map(ids["train"].value_counts()).fillna(0) <= LOW_DEGREE).to_numpy()
            if 1 < low.sum() < len(low) - 1:
                name = f"{side.title()}s of degree {LOW_DEGREE} or less ({low.sum()} reviews), less the rest"
                claims.append([name, *gap(whole[:, low], whole[:, ~low], paired=False)])
        print("\n" + markdown(["GNNLM's claims hold above zero", "Log loss", "RMSE"], claims))


if __name__ == "__main__":
    main()
