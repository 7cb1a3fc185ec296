import json

import numpy as np
import pandas as pd
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from hsent_cli.keyext import main
from hsent_core.clustering import cluster


@given(st.integers(0, 1000), st.integers(2, 30))
def test_clusters_are_those_of_average_linkage_and_a_weight_is_a_repeat(seed, size):
    random = np.random.default_rng(seed)
    vectors, weights = random.normal(size=(size, 4)).astype(np.float32), random.integers(1, 4, size)
    expected = fcluster(linkage(vectors.repeat(weights, 0), "average", "cosine"), 0.6, "distance")
    labels = cluster(vectors, weights.astype(float), likeness=0.4)
    assert adjusted_rand_score(labels.repeat(weights), expected) == 1
    assert (np.diff(np.bincount(labels, weights)) <= 0).all()


def test_many_points_fall_into_their_groups():
    random, groups = np.random.default_rng(0), np.arange(3000) % 3
    vectors = (np.eye(8)[groups] + random.normal(0, 0.1, (3000, 8))).astype(np.float32)
    assert adjusted_rand_score(cluster(vectors, np.ones(3000), likeness=0.99, most=3), groups) == 1


def test_documents_are_grouped_and_named(tmp_path):
    towns = ["Oslo", "Lima", "Cairo", "Tokyo"]
    texts = [f"The heat pump in {town} warms the house in winter." for town in towns] + [""]
    texts += [f"The football match in {town} ended with a late goal." for town in towns[:3]]
    pd.DataFrame({"id": list("abcdefgh"), "text": texts}).to_csv(tmp_path / "t.csv", index=False)
    arguments = ["themes", str(tmp_path / "t.csv"), "-o", str(tmp_path / "out.csv"), "--json"]
    arguments += ["--save-themes", str(saved := tmp_path / "themes.toml")]
    heat, football = json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)["themes"]
    assert "heat pump" in heat["theme"] and "football match" in football["theme"]
    assert (heat["documents"], set(football["typical"])) == (4, set("fgh"))
    assigned = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)["theme"].tolist()
    assert assigned == [heat["theme"]] * 4 + [""] + [football["theme"]] * 3

    assert heat["titles"][0].startswith("The heat pump in") and not set(towns) & set(
        heat["theme"].split(", ")
    )
    assert "may hold your edits" in CliRunner().invoke(main, arguments).stderr

    saved.write_text(saved.read_text().replace(f'"{heat["theme"]}"]', "Heating]"))
    later = [
        "The striker scored twice in the cup final.",
        "A boiler keeps the house warm.",
        "Sourdough needs flour.",
    ]
    pd.DataFrame({"text": later}).to_csv(tmp_path / "t.csv", index=False)
    CliRunner().invoke(main, [*arguments[:-2], "--themes", str(saved)], catch_exceptions=False)
    assert pd.read_csv(tmp_path / "out.csv")["theme"].tolist() == [football["theme"], "Heating", "Other"]
