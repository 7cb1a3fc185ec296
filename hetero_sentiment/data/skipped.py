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

    def add(self, reason: str, place: str) -> None:
        self.counts[reason] += 1
        if len(self._places[reason]) < _PLACES_SHOWN:
            self._places[reason].append(place)

    def bad_row(self, row: BadRow) -> None:
        if not self._skip_bad_rows:
            raise DataError(f"{str(row).removesuffix('.')}, or pass --skip-bad-rows.") from None
        self.add(row.reason, row.place)

    def report(self, source: str) -> None:
        """Log the rows left out since the last report."""
        for reason, places in self._places.items():
            count = self.counts[reason] - self._reported[reason]
            where = ", ".join(places) + (", ..." if count > len(places) else "")
            log.warning("%s: skipped %d row%s (%s): %s", source, count, "s" * (count > 1), reason, where)
        self._reported = self.counts.copy()
        self._places.clear()
