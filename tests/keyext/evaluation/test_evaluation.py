import hashlib
import io
import json
import tarfile
import zipfile

import pytest

from hsent_core.errors import DataError
from keyext import Document, evaluate
from keyext.evaluation import gold
from keyext.evaluation.gold import load_gold
from keyext.evaluation.matching import f1_scores, match_key

HULTH = {"4.abstr": "On heat\n\tpumps\r\nThey move\n\theat\r\n", "4.uncontr": "heat\n\tpumps; heat\r\n"}
LIAAD = {"X/docsutf8/C-1.txt": "\nOn grids\nGrids work.", "X/keys/C-1.key": "grid services\nUDDI\n"}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_scores_are_micro_averaged_over_stems_without_repeats():
    documents = [Document("", keyphrases=("Neural Networks", "absent")), Document("", keyphrases=("e",))]
    scores = f1_scores(
        documents, [["a", "A", "b", "c", "d", "neural-network"], ["1", "2", "3", "4", "5", "e"]]
    )
    assert (scores["precision@5"], scores["recall@5"], scores["f1@5"]) == (1 / 10, 1 / 3, 2 / 13)
    assert scores["f1@10"] == 4 / 14


def test_stems_are_porters_own_and_stemmed_labels_stay():
    assert match_key("Technology, possibly as is") == "technolog possibl as is"
    assert match_key("databas", stemmed=True) == "databas" != match_key("databas")


def test_evaluate_scores_each_method():
    data = [{"text": "Cats and dogs", "keyphrases": ["cat", "bird", "fish"]}]
    result = evaluate(data, ["fitted", "tfidf"], ranker="light")
    assert result["documents"] == 1
    assert {name: scores["f1@5"] for name, scores in result["methods"].items()} == {
        "fitted": 0.4,
        "tfidf": 0.4,
    }


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Small copies of the published files, under their own names."""
    with tarfile.open(tmp_path / "Hulth2003.tar.gz", "w:gz") as archive:
        for split, files in {"Training": {"9.abstr": "", "9.uncontr": "x"}, "Test": HULTH}.items():
            (tmp_path / "inner.zip").write_bytes(zipped(files))
            archive.add(tmp_path / "inner.zip", f"Hulth2003/{split}.zip")
    (tmp_path / "SemEval2010.zip").write_bytes(
        zipped({**LIAAD, "X/docsutf8/C-9.txt": "", "X/keys/C-9.key": ""})
    )
    (tmp_path / "test.combined.stem.json").write_text(json.dumps({"C-1": [["grid servic", "servic grid"]]}))
    for name, (url, _) in gold.DOWNLOADS.items():
        checksum = hashlib.sha256((tmp_path / url.rpartition("/")[2]).read_bytes()).hexdigest()
        monkeypatch.setitem(gold.DOWNLOADS, name, (url, checksum))
    monkeypatch.setenv("HSENT_MIRROR", str(tmp_path))
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "cache"))
    return tmp_path


def test_a_named_set_is_its_test_split(mirror):
    assert load_gold("inspec") == [Document("They move heat", "On heat pumps", "4", ("heat pumps", "heat"))]
    assert load_gold("SemEval2010") == [Document("Grids work.", "On grids", "C-1", ("grid servic",), True)]


def test_a_download_with_other_bytes_is_refused(mirror):
    (mirror / "Hulth2003.tar.gz").write_bytes(zipped(HULTH))
    with pytest.raises(DataError, match="checksum"):
        load_gold("inspec")


def test_the_liaad_layout_as_an_archive_or_a_folder(tmp_path):
    (tmp_path / "set.zip").write_bytes(zipped(LIAAD))
    zipfile.ZipFile(tmp_path / "set.zip").extractall(tmp_path)
    expected = [Document("Grids work.", "On grids", "C-1", ("grid services", "UDDI"))]
    assert load_gold(tmp_path / "set.zip") == load_gold(tmp_path / "X") == expected
    (tmp_path / "X/keys/C-1.key").unlink()
    with pytest.raises(DataError, match=r"lacks the labels keys/C-1\.key"):
        load_gold(tmp_path / "X")


def test_duc_stories(tmp_path, caplog):
    story = "<HEADLINE>\nFT  03 SEP 92 / Storm\nhits</HEADLINE><LP>AT&amp;T\nlost.</LP><TEXT><P>So.</TEXT>"
    (tmp_path / "FT9-1").write_text(story)
    (tmp_path / "annotations.txt").write_text("FT9-1@storm;at&t;\nAP8-2@gone;\n")
    assert load_gold(tmp_path) == [Document("AT&T lost. So.", "Storm hits", "FT9-1", ("storm", "at&t"))]
    assert "lacks 1 annotated stories, such as AP8-2" in caplog.text


def test_data_without_labels_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "cats"}\n')
    with pytest.raises(DataError, match="has no labels"):
        load_gold(tmp_path / "a.jsonl")
    with pytest.raises(DataError, match="nor one of the sets inspec"):
        load_gold("inspek")
