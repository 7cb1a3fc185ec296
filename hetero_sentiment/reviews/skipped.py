"""The count of the rows that were left out, so that none vanishes silently."""

import logging
from collections import Counter, defaultdict

from hsent_core.errors import DataError
from hsent_core.tables import BadRow

_PLACES_SHOWN = 5

log = logging.getLogger(__name__)


class Skipped:
    def __init__(self, skip_bad_rows: bool) -> None:
        self.counts: Counter[str] = Counter()
        self._reported: Counter[str] = Counter()
        self._places: defaultdict[str, list[str]] = defaultdict(list)
        self._skip_bad_rows = skip_bad_rows
        self._first_bad: BadRow | None = None

    def add(self, reason: str, place: str) -> None:
        self.counts[reason] += 1
        if len(self._places[reason]) < _PLACES_SHOWN:
            self._places[reason].append(place)

    def bad_row(self, row: BadRow) -> None:
        """Note a row that cannot be read. `check` raises it, once it is known whether skipping would help."""
        self._first_bad = self._first_bad or row
        self.add(row.reason, row.place)

    def check(self, good_rows: int) -> None:
        if self._first_bad and not good_rows:
            raise DataError(f"{self._first_bad} No other row can be read either.")
        if self._first_bad and not self._skip_bad_rows:
            raise DataError(f"{str(self._first_bad).removesuffix('.')}, or pass --skip-bad-rows.")

    def report(self, source: str) -> None:
        """Log the rows left out since the last report."""
        for reason, places in self._places.items():
            count = self.counts[reason] - self._reported[reason]
            where = ", ".join(places) + (", ..." if count > len(places) else "")
            log.warning("%s: skipped %d row%s (%s): %s", source, count, "s" * (count > 1), reason, where)
        self._reported = self.counts.copy()
        self._places.clear()
