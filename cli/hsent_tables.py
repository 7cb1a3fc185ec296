"""`hsent`'s results as tables for people."""

from typing import Any

import click

from .common import print_table, printable


def print_scores(results: dict[str, dict[str, Any]], text_only: dict[str, Any] | None = None) -> None:
    """A row for each named evaluation, and one for always guessing the commonest training rating."""
    last = list(results)[-1]
    rows = results | ({f"text alone, {last}": text_only[last]} if text_only else {})
    rows |= {f"majority baseline, {last}": results[last]["majority"]}
    errors = ("rmse", "rmse_expected", "mae", "nll", "ece")
    print_table(
        ["", "Reviews", "Accuracy", "RMSE", "RMSE expected", "MAE", "Log loss", "Calibration error"],
        [
            [name, f"{row['n']:,}", f"{row['accuracy']:.1%}", *(f"{row[key]:.3f}" for key in errors)]
            for name, row in rows.items()
        ],
    )


def print_degrees(result: dict[str, Any]) -> None:
    for side in ("user", "product"):
        click.echo()
        print_table(
            [f"Training reviews of the {side}", "Reviews", "Accuracy", "RMSE"],
            [
                [row["bucket"], f"{row['n']:,}", f"{row['accuracy']:.1%}", f"{row['rmse']:.3f}"]
                for row in result[f"by_{side}_degree"]
                if row["n"]
            ],
        )


def print_summary(name: str, summary: dict[str, Any]) -> None:
    rows = [[key.capitalize(), f"{summary[key]:,}"] for key in ("reviews", "users", "products")]
    rows.append(["With a date", f"{summary['dated']:,}"])
    rows += [[f"In {split}", f"{count:,}"] for split, count in summary["splits"].items()]
    rows += [[f"Skipped: {reason}", f"{count:,}"] for reason, count in summary["skipped"].items()]
    rows.append(["Graph density", f"{summary['density']:.4f}"])
    print_table([name + " (synthetic)" * summary["synthetic"], ""], rows)
    click.echo()
    print_table(
        ["Role", "Column"],
        [[role, " + ".join(names) or "(none)"] for role, names in summary["columns"].items()],
    )
    click.echo()
    print_table(
        ["Rating", "Reviews", "Share"],
        [
            [rating, f"{count:,}", f"{count / summary['reviews']:.1%}"]
            for rating, count in summary["ratings"].items()
        ],
    )
    if summary["attributes"]:
        from hetero_sentiment.reviews.suggestions import as_flags

        click.echo(f"\nTraining could also read: {printable(as_flags(summary['attributes']))}")
