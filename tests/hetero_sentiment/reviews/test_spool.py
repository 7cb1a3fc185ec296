import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hetero_sentiment import DataError
from hetero_sentiment.reviews.spool import Spool, spooled
from hetero_sentiment.reviews.table import load_reviews


@pytest.fixture(autouse=True)
def on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr("hetero_sentiment.reviews.spool.IN_MEMORY_BYTES", 20)
    monkeypatch.setenv("HSENT_HOME", str(tmp_path / "cache"))


def test_pieces_come_back_as_they_went_in_and_leave_no_file(tmp_path):
    spool, arrays = Spool(), [np.arange(2 * rows, dtype=np.float32).reshape(rows, 2) for rows in (1, 0, 9, 2)]
    for array in arrays:
        spool.append(array)
    assert [piece.tolist() for piece in spool.pieces()] == [array.tolist() for array in arrays]
    np.testing.assert_array_equal(spool.whole(), np.concatenate(arrays))
    assert not list((tmp_path / "cache").iterdir())


def test_scipy_does_not_copy_a_piece():
    spool = Spool()
    for size in (2, 50):
        spool.append(np.ones(size, np.float32))
    piece = spool.pieces()[0]
    assert np.shares_memory(sparse.csr_array((piece, [0, 1], [0, 2])).data, piece)


def test_an_unwritable_cache_names_the_remedy(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(DataError, match="HSENT_HOME"):
        spooled([np.zeros(10)])


def test_spooled_texts_follow_their_rows(tmp_path):
    texts = ["Très bon, et même très très bon 🍺", "", "Not rated", "Total nonsense from start to end", ""]
    rows = {"user": ["a", "b", "c", "d", "Total"], "product": [*"wxyz", ""], "rating": [5, 4, None, 1, 10]}
    pd.DataFrame(rows | {"text": texts}).to_csv(tmp_path / "train.csv", index=False)
    pd.DataFrame({"user": ["e"], "product": "x", "rating": 2, "text": "Last"}).to_csv(tmp_path / "test.csv")
    table = load_reviews(tmp_path, spool=True).table.sort_values("rating")
    assert list(table["text"]) == [texts[3], "Last", "", texts[0]]
