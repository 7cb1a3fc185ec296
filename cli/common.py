"""What both commands share: errors as one line, logs and progress on stderr, results on stdout."""

import json
import logging
import os
import re
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import click

from hsent_core.errors import HsentError, UsageError
from hsent_core.progress import Progress, silent

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-+]?\d[\d,.]*%?|-|")
_SECONDS_BETWEEN_LOG_LINES = 15


def printable(text: object) -> str:
    """`text` on one line, without the characters that a terminal would obey."""
    return _CONTROL.sub(" ", str(text))


def speaks() -> bool:
    """Under torchrun, the first process speaks for all."""
    return os.environ.get("RANK", "0") == "0" or "LOCAL_RANK" not in os.environ


class _StderrLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Not click.echo, which would bypass the redirection that keeps logs above a live bar.
        print(prefix + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def _on_stderr(logger: logging.Logger) -> Iterator[None]:
    handlers, propagate, level = logger.handlers, logger.propagate, logger.level
    logger.handlers, logger.propagate = [_StderrLog()], False
    logger.setLevel(logging.INFO if speaks() else logging.ERROR)
    try:
        yield
    finally:
        logger.handlers, logger.propagate = handlers, propagate
        logger.setLevel(level)


class Tool(click.Group):
    """A command group that turns the library's errors into one line and an exit status."""

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Also warns of a repeated option, of which Click keeps the last without a word."""
        name, command, rest = super().resolve_command(ctx, args)
        with suppress(click.UsageError):  # Click reports it itself, with the command's usage.
            given = (
                command.make_parser(click.Context(command, ctx, name)).parse_args(list(rest))[2]
                if command
                else []
            )
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                    message = (
                        f"{option.opts[0]} takes one value, and was given {times}. Only the last is used."
                    )
                    click.echo(f"Warning: {message}", err=True)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        for package in ("hsent_core", "keyext", "hetero_sentiment"):
            ctx.with_resource(_on_stderr(logging.getLogger(package)))
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            # Python flushes stdout once more at exit, and would complain of the same pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except (HsentError, OSError) as error:
            failure = click.ClickException(printable(error))
            failure.exit_code = 2 if isinstance(error, UsageError) else 1  # type: ignore[misc]
            raise failure from error


def examples(text: str) -> str:
    """An epilog for `--help` that Click will not re-wrap."""
    return "\b\nExamples:\n" + textwrap.indent(textwrap.dedent(text).strip(), "  ")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with the time left on a terminal; elsewhere, a line now and then."""
    if not sys.stderr.isatty() or not speaks():
        yield _progress_lines() if speaks() else silent
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    tasks: dict[str, progress.TaskID] = {}

    def show(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(printable(stage), total=total, completed=done)
        bars.update(tasks[stage], completed=done, total=total)
        if done == total:
            bars.remove_task(tasks.pop(stage))

    with bars:
        yield show


def _progress_lines() -> Progress:
    starts: dict[str, tuple[float, int]] = {}
    last_line = time.monotonic()

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal last_line
        now = time.monotonic()
        began, done_then = starts.setdefault(stage, (now, done))
        if done == total:
            del starts[stage]
        elif now - max(last_line, began) >= _SECONDS_BETWEEN_LOG_LINES and done > done_then:
            last_line = now
            line = f"{printable(stage)}: {done:,}"
            if total:
                left = timedelta(seconds=round((now - began) * (total - done) / (done - done_then)))
                line += f" of {total:,}, about {left} left"
            click.echo(line, err=True)

    return show


def print_json(result: object) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print cells as plain text, never as markup. Columns of numbers are aligned right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    cells = [[printable(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        numeric = all(_NUMBER.fullmatch(row[index]) for row in cells)
        table.add_column(printable(header), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        if title:
            console.print(printable(title), style="bold")
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
