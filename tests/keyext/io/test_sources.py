import gzip
import json
import sys

import pypdfium2
import pytest

from hsent_core.errors import DataError
from keyext import Document, read_documents

TEXT = "Café culture\r\n\r\nThe café’s owner sells crème brûlée."
PAGE = f"""<!doctype html><html><head><title>Heat pumps</title><script>var tracker = 1;</script></head>
<body><nav><a href="/">Home page</a></nav><article><p>{"A heat pump moves heat &amp; saves money. " * 8}</p>
<p>It works in frost.</p></article><footer>Cookie policy</footer></body></html>"""
PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 75>> stream
BT /F 12 Tf 20 150 Td (The heat ex-) Tj 0 -14 Td (changer is warm.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents(name, **options))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_kept_as_it_is_in_any_usual_encoding(read, encoding):
    assert read("a.txt", TEXT.encode(encoding)) == [Document(TEXT, id="a.txt")]


def test_compressed_and_empty_text(read):
    assert read("a.txt.gz", gzip.compress(TEXT.encode()))[0].text == TEXT
    assert read("empty.txt", "")[0].text == ""


def test_a_page_gives_its_article_only(read):
    (page,) = read("a.html", PAGE)
    assert page.title == "Heat pumps"
    assert page.text == " ".join(["A heat pump moves heat & saves money."] * 8) + "\n\nIt works in frost."
    assert read("part.html", "<p>A <b>part</b></p><li>of it</li>")[0].text == "A part\n\nof it"


def test_a_page_is_read_in_the_encoding_it_declares(read):
    page = '<html><head><meta charset="iso-8859-2"></head><body><p>Łódź is a city.</p></body></html>'
    assert read("a.html", page.encode("iso-8859-2"))[0].text == "Łódź is a city."


def test_a_pdf_has_its_broken_words_mended(read):
    assert read("a.pdf", PDF)[0].text == "The heat exchanger is warm."


def test_a_scan_is_reported(tmp_path):
    pdf = pypdfium2.PdfDocument.new()
    pdf.new_page(100, 100)
    pdf.save(tmp_path / "scan.pdf")
    with pytest.raises(DataError, match="Run OCR"):
        list(read_documents(tmp_path / "scan.pdf"))


def test_a_missing_extra_names_its_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(DataError, match=r'pip install "\.\[documents\]"'):
        read("a.pdf", PDF)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "id,title,text\n007,Cats,None\nNA,,\n"),
        ("t.csv", "My export\n\n Doc ID ;Headline;BODY\r\n007;Cats;None\r\n\r\nNA;;\r\n"),
        ("t.jsonl", '{"id": "007", "title": "Cats", "text": "None"}\n{"id": "NA", "text": null}\n'),
        ("t.json", json.dumps([{"id": "007", "title": "Cats", "abstract": "None"}, {"id": "NA"}], indent=1)),
    ],
)
def test_tables_give_a_document_for_every_row(read, name, content):
    assert read(name, content) == [Document("None", "Cats", "007"), Document("", None, "NA")]


def test_columns_can_be_named(read):
    table = "body,abstract,key\nlong,short,k1\n"
    assert read("t.csv", table, text_col="Abstract", id_col="key") == [Document("short", id="k1")]
    assert read("t.csv", table, text_col="body")[0].id == "t.csv:1"


@pytest.mark.parametrize("cell", ["a b; c", "a b, c", "['a b', 'c']", '[""a b"", ""c""]', "a b\nc"])
def test_labels_in_one_cell(read, cell):
    assert read("t.csv", f'text,keywords\nx,"{cell}"\n')[0].keyphrases == ("a b", "c")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "body,abstract\na,b\n", '"body" and "abstract" could be the text. Choose with --text-col'),
        (
            "t.csv",
            "user,stars\na,5\n",
            'no text column. Name it with --text-col. Its columns are "user", "stars"',
        ),
        ("t.jsonl", '{"text": "a"}\n{"text": ["b"]}\n', "t.jsonl, line 2: the text is a list"),
        ("a.pdf", PDF[:60], "Cannot read a.pdf"),
        ("a.docx", b"PK\x03\x04\x14\x00", "a.docx is not text"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.txt is not"),
    ],
)
def test_what_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)


def test_a_folder_is_read_in_order_past_a_bad_file(tmp_path, caplog):
    for name in ("b.md", "a.txt", "bad.pdf", "sub/c.txt", ".git/config", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    errors = []
    assert [d.text for d in read_documents(tmp_path, on_error=errors.append)] == [
        "a.txt",
        "b.md",
        "sub/c.txt",
    ]
    assert len(errors) == 1 and "bad.pdf" in str(errors[0])
    assert "passed over 1 file(s) of other kinds, such as logo.png" in caplog.text


def test_a_page_that_declares_an_unknown_encoding_is_one_files_fault(read):
    with pytest.raises(DataError, match=r"p\.html.*klingon"):
        read("p.html", '<html><meta charset="klingon"><p>Hello</p></html>')


def test_labels_may_be_a_json_list_in_a_cell(read):
    (document,) = read("t.tsv", 'text\tkeyphrases\nx\t["caf\\u00e9"]\n')
    assert document.keyphrases == ("café",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,notes,comment\na,The pump is quiet.,3\n",
            '"comment" holds no words, so the text is read from "notes"',
        ),
        ("text,body\nyes,The pump is quiet.\n", '"text" holds no words, so the text is read from "body"'),
        ("text,notes\n3,The pump is quiet.\n4,Loud\n5,Hot\n", 'the text is read from "notes"'),
        ("body,abstract\n,The pump is quiet.\n", ""),
        ("name,Q7,stars\nAnn Lee,The pump is quiet.,5\n", 'as text "Q7"'),
        ("text,reply\nThe pump is quiet.,Thanks for your note.\n", 'passed over "reply" (--text-col)'),
    ],
)
def test_the_text_is_chosen_by_name_and_content(read, caplog, content, message):
    caplog.set_level("INFO")
    assert read("t.csv", content)[0].text == "The pump is quiet."
    assert message in caplog.text


def test_several_text_columns_are_joined(read):
    table = "pros,cons\nThe pump is quiet.,The fan is loud.\n,The fan is loud.\n"
    with pytest.raises(DataError, match="--text-col, which can be repeated"):
        read("t.csv", table)
    found = read("t.csv", table, text_col=["pros", "cons"])
    assert [d.text for d in found] == ["The pump is quiet.\n\nThe fan is loud.", "The fan is loud."]


def test_nested_fields_have_dotted_paths(read):
    records = json.dumps([{"key": {"n": 7}, "review": {"head": "Pumps", "body": "The pump is quiet."}}])
    named = read("t.json", records, text_col="review.body", title_col="review.head", id_col="key.n")
    assert named == [Document("The pump is quiet.", "Pumps", "7")]
    assert read("t.json", records)[0].text == "The pump is quiet."


def test_an_object_among_texts_is_reported(read):
    with pytest.raises(DataError, match="line 2: the text is a list or an object"):
        read("t.jsonl", '{"text": "cats"}\n{"text": {"en": "dogs"}}')
