"""Our themes against people's categories, beside BERTopic and k-means: python -m benchmarks.themes DATA

`texts` goes from bare texts to themes, and scores each text that has one category by its commonest theme.
`mentions` starts from people's own terms, and scores each. `stability` compares the top ten themes.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.results import markdown
from hetero_sentiment import OpinionTagger, insights
from hetero_sentiment.analysis.tagging import Tagged, Tagging
from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import OTHER, OVERALL, Codebook, Theme
from hetero_sentiment.analysis.themes.discovery import discover_themes
from hetero_sentiment.opinions.decoding import pooled
from hetero_sentiment.opinions.mentions import Opinion
from hetero_sentiment.opinions.passages import passages, touched
from hetero_sentiment.opinions.storage import TaggerFolder
from hetero_sentiment.opinions.vectors import mention_vectors, quantized
from hsent_core.encoder import DEFAULT_ENCODER, Encoder, unit
from recipes.opinions.corpus import records

PARTS = ("texts", "mentions", "stability")
_ASPECT_SETS = ("oats-food", "oats-coursera", "oats-hotels", "mabsa-en")
_NO_CATEGORY = {"Can't Tell", "Labelling not possible", "Not assigned"}


def peers(texts: list[str]) -> list[np.ndarray]:
    """The clusters of BERTopic's defaults, and twenty of k-means, both on the plain encoder."""
    from bertopic import BERTopic
    from umap import UMAP

    vectors = unit(Encoder(DEFAULT_ENCODER).embed(texts))
    seeded = UMAP(n_components=5, min_dist=0.0, metric="cosine", random_state=0)  # Its defaults.
    topics = BERTopic(umap_model=seeded, language=None).fit_transform(texts, vectors)[0]
    return [np.array(topics), KMeans(20, n_init=3, random_state=0).fit_predict(vectors)]


def by_texts(data: Path, split: str, *, with_peers: bool) -> str:
    rows = []
    for name in ("fabsa", "airline-tweets"):
        table = pd.DataFrame(records(data / "themes" / name / f"{split.replace('test', 'sample')}.jsonl.gz"))
        table["categories"] = [{label["category"] for label in own} - _NO_CATEGORY for own in table["labels"]]
        table = table[table["categories"].map(bool)].drop_duplicates("text")[:1500].reset_index(drop=True)
        scored = table.index[table["categories"].map(len) == 1]
        wanted = table["categories"][scored].map(min)
        mentions = insights(table[["text"]]).mentions
        vagueness = mentions["theme"].map({OTHER: 1, OVERALL: 2}).fillna(0)
        mentions = mentions[vagueness == vagueness.groupby(mentions["row"]).transform("min")]
        commonest = mentions.groupby("row")["theme"].agg(
            lambda themes: themes.value_counts(sort=False).idxmax()
        )
        found = commonest.reindex(scored + 1).fillna("")
        clusters = [found, *(own[scored] for own in (peers(table["text"].tolist()) if with_peers else ()))]
        shares = found.isin([OTHER, ""]).mean(), (found == OVERALL).mean()
        scores = [f"{adjusted_mutual_info_score(wanted, own):.3f}" for own in clusters]
        rows.append([name, *(f"{share:.0%}" for share in shares), *scores])
    return markdown(["Set", "Unsorted", "Overall", "Our AMI", *["BERTopic's", "k-means'"] * with_peers], rows)


def gold_mentions(labelled: list[dict]) -> Tagged:
    """People's terms as the tagger would give them, each with the entity of its category as its `field`."""
    folder, rows, vectors = TaggerFolder.open(), [], []
    encoder, heads = Encoder(folder.encoder()), folder.decoder.heads
    for row, record in enumerate(labelled):
        for passage in passages(record["text"]):
            encoded, said = pooled(passage, next(encoder.windows_many([passage.text]))), []
            for aspect in record["aspects"] if encoded else ():
                if len(words := passage.words[passage.within(aspect["start"], aspect["end"])]) and encoded:
                    ends = [clause[1] for clause, _ in passage.clauses]
                    number = min(int(np.searchsorted(ends, words[0, 0], "right")), len(ends) - 1)
                    clause, whole = (
                        passage.origin(touched(passage.words, *span)) for span in passage.clauses[number]
                    )
                    entity = re.split("[# ]", aspect["category"])[0].replace("_", " ").lower()
                    overall = bool(heads("overall", encoded.clauses[number])[1] > 0.5)
                    one = Opinion(
                        aspect["start"],
                        aspect["end"],
                        *clause,
                        *whole,
                        aspect["polarity"],
                        1,
                        None,
                        overall,
                        entity,
                    )
                    said.append((number, one))
                    rows.append({"row": row, "overall": overall, **vars(one.mention(record["text"], "en"))})
            vectors += [mention_vectors(heads, passage, encoded, said)] if encoded and said else []
    table = pd.DataFrame(rows).astype(dict.fromkeys(["term", "clause", "intent"], "string"))
    return Tagged(table, quantized(np.concatenate(vectors)))


def by_mentions(data: Path, split: str, *, with_peers: bool) -> str:
    def domains() -> Iterator[list[dict]]:
        for name in _ASPECT_SETS:
            table = pd.DataFrame(records(data / "aspects" / name / f"{split}.jsonl.gz"))
            yield from (own.to_dict("records") for _, own in table.groupby(table.get("domain", lambda _: "")))

    tagging, scores = Tagging(OpinionTagger(lang="en")), []
    for tagged in map(gold_mentions, domains()):
        table, wanted = tagged.table, tagged.table["field"]
        found = Coder(discover_themes(tagged, tagging, pd.Series([""])), tagging).code(tagged)["theme"]
        bare = Codebook(themes={name: Theme() for name in sorted(set(wanted))})
        named = Coder(bare, tagging).code(tagged)["theme"]
        clusters = [found, *(peers((table["term"] + ": " + table["clause"]).tolist()) if with_peers else ())]
        scores.append(
            [(named == wanted).mean(), *(adjusted_mutual_info_score(wanted, own) for own in clusters)]
        )
    headers = ["Domains", "Right by bare names", "Our AMI", *["BERTopic's", "k-means'"] * with_peers]
    return markdown(headers, [[len(scores), *(f"{score:.3f}" for score in np.mean(scores, 0))]])


def stability(data: Path, seed: int) -> str:
    table = pd.read_csv(data / "reviews" / "airlines.csv.gz")[["text"]].sample(frac=1, random_state=seed)
    first, second = table[: len(table) // 2], table[len(table) // 2 :]
    runs = {
        "One half": (first, "int8"),
        "The other": (second, "int8"),
        "The first in float32": (first, "float32"),
    }
    tops = {
        name: insights(half, precision=precision).themes["theme"][:10]
        for name, (half, precision) in runs.items()
    }
    rows = [[name, top.isin(tops["One half"]).sum(), ", ".join(top)] for name, top in tops.items()]
    return markdown(["Reviews", "Shared with the first", "Top ten themes"], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--peers/--no-peers", "with_peers", default=True)
@click.option("--seed", type=int, default=0, help="Of the halves.")
def main(data: Path, parts: tuple[str, ...], split: str, with_peers: bool, seed: int) -> None:
    """DATA holds the folders aspects, reviews and themes."""
    if "texts" in parts:
        print(by_texts(data, split, with_peers=with_peers), flush=True)
    if "mentions" in parts:
        print(by_mentions(data, split, with_peers=with_peers), flush=True)
    if "stability" in parts:
        print(stability(data, seed))


if __name__ == "__main__":
    main()
