import csv
import gzip
import io
import json
import sys
import tracemalloc
import zipfile
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from hsent_core.errors import DataError
from hsent_core.tables import Request, iter_table, lines
from hsent_core.tables.reading import iter_stream
from hsent_core.tables.request import MAX_ROW_CHARS

EXPECT = ("id", "stars", "text")
ROWS = [{"id": "007", "stars": "4", "text": "Très bon"}, {"id": "NA", "stars": "5", "text": "None"}]
CLEAN = "id,stars,text\n007,4,Très bon\nNA,5,None\n"
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def read_table(source, **options):
    return pd.concat(iter_table(source, **options))


def read(data, name="f.csv", **options):
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return pd.concat(iter_stream(stream, Request(name, options.pop("expect", EXPECT), **options)))


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for corner, row in cells.items():
                sheet.write_row(corner, row)
    return stream.getvalue()


AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "title": "Our reviews\n\n" + CLEAN,
    "padded title": "Our reviews,,\n,,\n" + CLEAN,
    "title with commas": "Reviews, May\n" + CLEAN.replace(",", ";"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": JSONL,
    "JSON Lines with gaps": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "JSON array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "workbook": workbook(
        Empty={},
        Notes={"A1": ["Read me"]},
        Data={"B2": ["Title"], "B4": EXPECT, "B5": ROWS[0].values()} | {"B7": ROWS[1].values()},
    ),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_saved_equals_a_clean_one(form):
    assert read(AS_SAVED[form]).to_dict("records") == ROWS


@pytest.mark.parametrize("form", [form for form in AS_SAVED if form != "workbook"])
def test_no_expected_names_are_needed(form):
    assert read(AS_SAVED[form], expect=()).to_dict("records") == ROWS


def test_the_index_is_the_place_in_the_file():
    table = read('Title\nid,text\n1,"two\nlines"\n\n2,b\n')
    assert (table.index.name, list(table.index)) == ("line", [3, 6])
    table = read(AS_SAVED["workbook"])
    assert (table.index.name, list(table.index)) == ("row", [5, 7])
    assert list(read(AS_SAVED["JSON Lines with gaps"]).index) == [1, 3]
    assert read(AS_SAVED["JSON array"]).index.name == "record"


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        ("id,text\n1,bare\rreturn\n2,b\n", ["bare\rreturn", "b"]),
        ('id,text\r\n1,"a\rb\r\nc\nd"\r\n', ["a\rb\r\nc\nd"]),
        ('id,text\n1,a 12" pizza\n2,b\n', ['a 12" pizza', "b"]),
        ('id,text\n1,"Great" it is not\n2,b\n', ['"Great" it is not', "b"]),
        ('id,text\n1,"never closed\n2,b\n3,"c, d"\n', ['"never closed', "b", "c, d"]),
        ('id\ttext\n1\t"opens\n2\tb\n3\tcloses at 12"\n', ['"opens', "b", 'closes at 12"']),
        ("id;text\n1;a, b, c\n2;d, e, f\n", ["a, b, c", "d, e, f"]),
        ("text\nStars, all five\nGood; cheap\nYes, sure\n", ["Stars, all five", "Good; cheap", "Yes, sure"]),
        ("text\nGood, cheap\nYes, sure\n", ["Good, cheap", "Yes, sure"]),
        ("id,text\n1, leading space\n", [" leading space"]),
        ('{"text": "cut \\ud83d"}\n{"text": "\\ud83d\\ude00"}', ["cut \ufffd", "😀"]),
        ('{"count": 1, "reviews": [{"text": "a"}]}', ["a"]),
    ],
)
def test_awkward_texts(data, texts):
    assert read(data)["text"].tolist() == texts


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff") | st.sampled_from('",;\r\n'))),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(1, 4),
)
def test_whatever_the_csv_module_writes_is_read_back(texts, separator, encoding, rows):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([EXPECT, *([i, 5, text] for i, text in enumerate(texts))])
    assert read(file.getvalue().encode(encoding), rows=rows)["text"].tolist() == texts


@given(st.sampled_from([b"", b"id,text\n", b'{"a":', b"[", b"PAR1", b"PK\x03\x04", b"\x1f\x8b"]), st.binary())
def test_any_bytes_give_a_table_or_our_error(start, data):
    try:
        assert isinstance(read(start + data), pd.DataFrame)
    except DataError as error:
        assert "f.csv" in str(error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(20, 32, 2))
def test_the_sample_for_the_encoding_may_end_inside_a_character(monkeypatch, size, encoding):
    monkeypatch.setattr(lines, "_SAMPLE_BYTES", size)
    assert read("text\né😀é😀é😀 and more\n".encode(encoding))["text"].tolist() == ["é😀é😀é😀 and more"]


def test_unnamed_and_repeated_columns_are_kept():
    assert list(read(",text,text \n0,a,b\n")) == ["column 1", "text", "text [3]"]


def test_a_short_row_is_padded():
    assert read("id,stars,text\n1,4\n2,5,b\n")["text"].tolist() == ["", "b"]
    with pytest.raises(DataError, match=r"line 3.*put quotes around it"):
        read("id,stars,text\n1,4,It was good\nand then it broke in two\n2,5,b\n")


def test_keys_that_appear_late_are_in_every_frame():
    frames = iter_stream(io.BytesIO(b'{"a": 1}\n{"b": 2}\n'), Request("f", rows=1))
    assert [frame.to_dict("records") for frame in frames] == [[{"a": 1, "b": None}], [{"a": None, "b": 2}]]


def test_typed_formats_keep_long_integers_beside_gaps():
    stream = io.BytesIO()
    pq.write_table(pa.table({"id": [1234567890123456789, None]}), stream)
    for data in (stream.getvalue(), '{"id": 1234567890123456789}\n{"id": null}'):
        assert str(read(data)["id"].iloc[0]) == "1234567890123456789"


def test_a_sheet_keeps_its_types():
    when = datetime(2024, 1, 31, 9, 30)
    table = read(workbook(Data={"A1": [*EXPECT, "when"], "A2": [7, 4.5, None, when]}))
    assert list(map(repr, table.iloc[0])) == ["7", "4.5", "None", repr(when)]


@pytest.mark.parametrize(
    ("data", "reason", "place"),
    [
        ("id,text\n1,a\n2,b, c\n3,d\n", "too many cells", "line 3"),
        ('id,text\n1,a\n2,"b, "c" d"\n3,d\n', "a stray quote", "line 3"),
        ('{"text": "a"}\n{"text": "b\n{"text": "d"}\n', "not JSON", "line 2"),
        ('[{"text": "a"}, 7, {"text": "d"}]', "not a JSON object", "record 2"),
        ('{"text": "a"}\n{"x": ' + "[" * 200 + "]" * 200 + '}\n{"text": "d"}', "nested too deeply", "line 2"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_refused_or_handed_over_once(data, reason, place):
    with pytest.raises(DataError, match=f"^f.csv, {place}: "):
        read(data)
    bad = []
    assert read(data, on_bad_row=bad.append)["text"].tolist() == ["a", "d"]
    assert [(row.reason, row.place) for row in bad] == [(reason, place)]


REFUSED = {
    "is empty": b" \n\n",
    "name its encoding": CLEAN.encode("utf-16-le"),
    "line 2: the line is longer than the limit": b"text\n" + b"x" * (MAX_ROW_CHARS + 1),
    "line 2: the row is longer than the limit": b'text\n"' + (b"x" * 2**20 + b"\n") * 17,
    "too many quotes are stray": "id,stars,text\n" + '1",4,"x\n' * 3000,
    "16,384 columns": ",".join(map(str, range(20_000))),
    "nested deeper than the limit": '[{"a":' * 100_000,
    "line 2: this is not valid JSON": '[{"a": 1},\n{"a": ',
    "as Parquet": b"PAR1 cut short",
    "as a workbook": AS_SAVED["workbook"][:-100],
    "reaches to XFD1048576": workbook(Data={"A1": EXPECT, "XFD1048576": ["stray"]}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_their_cause(message):
    with pytest.raises(DataError, match=message):
        read(REFUSED[message])


def test_standard_input_and_a_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(JSONL.encode()))))
    assert read_table("-").to_dict("records") == ROWS
    with zipfile.ZipFile(tmp_path / "f.zip", "w") as archive:
        archive.writestr("export/f.csv", CLEAN)
        archive.writestr("__MACOSX/export/._f.csv", "fork")
    assert read_table(tmp_path / "f.zip").to_dict("records") == ROWS
    with zipfile.ZipFile(tmp_path / "f.zip", "a") as archive:
        archive.writestr("g.csv", CLEAN)
    with pytest.raises(DataError, match="several tables"):
        read_table(tmp_path / "f.zip")


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_SAMPLE_BYTES", 2**16)
    (tmp_path / "f.csv").write_text("id,text\n" + f"1,{'x' * 10_000}\n" * 3000)
    tracemalloc.start()
    sizes = [len(frame) for frame in iter_table(tmp_path / "f.csv", rows=100)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == [100] * 30
    assert peak < (tmp_path / "f.csv").stat().st_size / 3


def test_a_header_with_a_remark_beats_a_row_that_holds_a_column_name():
    assert read("Text (free),kind\nfine,note\nbad,text\n")["Text (free)"].tolist() == ["fine", "bad"]


def test_a_stray_quote_leaves_the_other_cells_as_they_were():
    assert read('"id","text"\n"u1","a"\n"u1","a 5\\" disk"\n')["id"].tolist() == ["u1", "u1"]


@pytest.mark.parametrize("orient", ["dict", "list"])
def test_json_by_columns_is_refused(orient):
    with pytest.raises(DataError, match="holds columns, not records"):
        read(json.dumps(pd.DataFrame(ROWS).to_dict(orient)), "f.json")


def test_sheets_with_the_same_columns_are_one_table_without_the_notes():
    sheets = {"Notes": {"A1": ["About"]}, "May": {"A1": EXPECT, "A2": [1, 2, "a"]}}
    sheets["June"] = {"A1": EXPECT[::-1], "A2": ["b", 4, 3]}
    assert read(workbook(**sheets))[["text", "sheet"]].to_numpy().tolist() == [["a", "May"], ["b", "June"]]
