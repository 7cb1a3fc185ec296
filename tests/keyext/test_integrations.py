import pickle

import pytest
import spacy
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from spacy.tokens import Doc

from keyext import KeyphraseExtractor, KeyphraseVectorizer


def test_the_spacy_component_matches_the_extractor_and_survives_saving(light, article, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("keyext", config={"top": 5, "options": {"ranker": "light"}})
    doc = nlp(article)
    assert doc._.keyphrases == light.rank(article, top=5)
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.keyphrases == doc._.keyphrases
    nlp.to_disk(tmp_path)
    assert [d._.keyphrases for d in spacy.load(tmp_path).pipe([article, ""])] == [doc._.keyphrases, []]


def test_the_vectorizer_gives_inflections_one_column(light):
    vectorizer = KeyphraseVectorizer(min_df=2, options={"ranker": "light"})
    matrix = vectorizer.fit_transform(["Cats and dogs", "A cat", "A bird"])
    assert list(vectorizer.get_feature_names_out()) == ["cats"]
    assert matrix.toarray()[1:, 0].tolist() == [light.rank("A cat")[0].score, 0]
    assert vectorizer.transform(["A cat", "A horse"]).toarray().tolist() == matrix.toarray()[1:].tolist()


def test_the_vectorizer_works_in_a_pipeline():
    pipeline = make_pipeline(KeyphraseVectorizer(options={"ranker": "light"}), LogisticRegression())
    fitted = clone(pipeline).fit(["We love red wine.", "We fix car engines."], ["food", "cars"])
    restored = pickle.loads(pickle.dumps(fitted))
    assert list(restored.predict(["The car engine is loud.", "The red wine is good."])) == ["cars", "food"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_ranks_like_the_cpu(article):
    gpu, cpu = ({p.text for p in KeyphraseExtractor(device=d).rank(article)} for d in ("cuda", "cpu"))
    assert len(gpu & cpu) >= 12
