import csv
import json
import sys
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hsent_core.errors import DataError, UsageError
from hsent_core.tables import cell_text, iter_table, table_writer, workbook_writing

FORMATS = ["csv", "tsv", "csv.gz", "jsonl", "parquet", "xlsx"]
IDS = ["007", "NA", "1e5", "-x", "1234567890123456789"]


def read_table(source, **options):
    return pd.concat(iter_table(source, **options))


def save(path, *frames, **options):
    with table_writer(path, **options) as write:
        for frame in frames:
            write(frame)
    return path


def column(values):
    return pd.DataFrame({"x": pd.Series(values, dtype=object)})


@pytest.mark.parametrize("suffix", FORMATS)
def test_ids_survive(tmp_path, suffix):
    path = save(tmp_path / f"out.{suffix}", column(IDS[:2]), column(IDS[2:]))
    assert read_table(path)["x"].tolist() == IDS
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", FORMATS)
def test_long_integers_survive(tmp_path, suffix):
    frame = column([1234567890123456789, None]).assign(n=[1, 2])
    table = read_table(save(tmp_path / f"out.{suffix}", frame))
    assert list(map(cell_text, table["x"])) == ["1234567890123456789", ""]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_without_rows_is_written(tmp_path, suffix):
    path = save(tmp_path / f"out.{suffix}", column([]))
    assert path.read_text() == "" if suffix == "jsonl" else list(read_table(path)) == ["x"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
@given(
    texts=st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cn", "Cf"]) | st.sampled_from('",\r\n=<')),
        min_size=1,
    )
)
def test_any_text_comes_back(tmp_path_factory, suffix, texts):
    frame = pd.DataFrame({"n": range(len(texts)), "text": texts})
    path = save(tmp_path_factory.getbasetemp() / f"any.{suffix}", frame, verbatim=True)
    assert list(map(cell_text, read_table(path, expect=["n", "text"])["text"])) == texts


@pytest.mark.parametrize(
    ("cell", "guarded"),
    [
        *((cell, True) for cell in ["=1+1", "+1 from me", "- good", "@shop", "-2+3", "\t=1", "+x"]),
        *((cell, False) for cell in ["-3", "+4.5", "-1,5", "-1e-5", "-x", "-Ab_9-z", "a=b", "'=x"]),
    ],
)
def test_a_formula_gets_an_apostrophe_in_csv(tmp_path, cell, guarded):
    for verbatim in (False, True):
        with save(tmp_path / "out.csv", pd.DataFrame({cell: [cell]}), verbatim=verbatim).open() as file:
            assert list(csv.reader(file)) == [["'" * (guarded and not verbatim) + cell]] * 2


def test_a_workbook_holds_no_formula_link_or_markup(tmp_path):
    texts = ["=1+1", "{=SUM(A1)}", "https://example.org", "<r><t>bold</t></r>"]
    path = save(tmp_path / "out.xlsx", column(texts))
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet and "<f " not in sheet and "hyperlink" not in sheet
    assert read_table(path)["x"].tolist() == texts


def test_a_workbook_refuses_what_it_would_cut(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="32,767"):
        save(tmp_path / "out.xlsx", column(["x" * 40_000]))
    monkeypatch.setattr(workbook_writing, "MAX_ROWS", 3)
    with pytest.raises(DataError, match="at most 3 rows"):
        save(tmp_path / "out.xlsx", column([1, 2, 3]))
    assert not any(tmp_path.iterdir())


def test_json_lines_are_strict_json(tmp_path):
    values = [np.nan, np.int64(3), [1.5, np.nan], pd.Timestamp("2024-01-31"), "=é"]
    lines = save(tmp_path / "out.jsonl", column(values)).read_text().splitlines()
    assert [json.loads(line)["x"] for line in lines] == [None, 3, [1.5, None], "2024-01-31T00:00:00", "=é"]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([[None], ["a"]], [None, "a"]),
        ([[1], [2.5]], [1.0, 2.5]),
        ([[1], ["a"]], ["1", "a"]),
        ([[1, "a", None]], ["1", "a", None]),
        ([[date(2024, 1, 1), datetime(2024, 1, 1, 9)]], ["2024-01-01", "2024-01-01T09:00:00"]),
        ([[{"a": 1}], [{"b": "x"}]], [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
    ],
)
def test_parquet_finds_a_type_for_all_frames(tmp_path, frames, expected):
    assert pq.read_table(save(tmp_path / "out.parquet", *map(column, frames)))["x"].to_pylist() == expected


def test_standard_output(capsysbinary):
    save(None, pd.DataFrame({"text": ["é\ra"], "p": [4.0]}), pd.DataFrame({"p": [np.nan], "text": ["b"]}))
    assert capsysbinary.readouterr().out == 'text,p\n"é\ra",4.0\nb,\n'.encode()


def test_a_terminal_gets_no_control_codes(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    save("-", column(["a\x1b[2Jb"]))
    assert capsys.readouterr().out == "x\na [2Jb\n"


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failed_run_keeps_the_old_output(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    path.write_text("old")
    with pytest.raises(DataError, match='column "y"'):
        save(path, column([1]), pd.DataFrame({"y": [1]}))
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_unusable_output_is_refused_before_any_work(tmp_path):
    with pytest.raises(UsageError, match=r"End it in \.csv"):
        save(tmp_path / "out.doc")
    with pytest.raises(UsageError, match="is a folder"):
        save(tmp_path)


def test_numpy_integers_are_numbers_in_a_sheet(tmp_path):
    path = save(tmp_path / "t.xlsx", pd.DataFrame({"x": pd.array([7], dtype="Int64")}))
    assert read_table(path)["x"].tolist() == [7]
