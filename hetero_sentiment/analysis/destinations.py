"""Where a report may be written. These checks come before the work, and import little."""

import zipfile
from pathlib import Path

from hsent_core.errors import UsageError
from hsent_core.outputs import opens_with, refuse_other_kind

TITLE = "What reviewers say"


def check_report(path: str | Path, *, force: bool) -> str:
    """The extension, which picks the format."""
    page = opens_with(f"<title>{TITLE}")
    kinds = {".html": page, ".htm": page, ".xlsx": _is_our_workbook, ".json": opens_with('"findings": [')}
    if (suffix := Path(path).suffix.lower()) not in kinds or Path(path).is_dir():
        raise UsageError(f"Cannot tell the format of {path}. Name a file that ends in .html, .xlsx or .json.")
    refuse_other_kind(None if force else path, "a report of insights", kinds[suffix])
    return suffix


def _is_our_workbook(path: Path) -> bool:
    """And not one that a spreadsheet has saved since, perhaps with the user's pivot tables."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as book:
        sheets = book.read("xl/workbook.xml") if "xl/workbook.xml" in book.namelist() else b""
    return b'<sheet name="Findings"' in sheets and b'rupBuild="4505"' in sheets
