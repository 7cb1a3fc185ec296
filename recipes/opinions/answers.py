"""Synthetic answers to a survey's questions, and clauses out of their context, made of labelled texts."""

import random
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from hetero_sentiment.opinions.labels import OVERALL, Aspect, Clause, Labelled
from hetero_sentiment.opinions.questions import Question

_SAID: dict[Question | None, tuple[str, str | None]] = {
    None: ("neutral", None),
    "pros": ("positive", None),
    "cons": ("negative", None),
    "improve": ("neutral", "request"),
}
_AGAINST_THE_QUESTION = 0.2


def bare_topics(labelled: list[Labelled], corpus: pd.DataFrame) -> Iterator[Labelled]:
    """Subjects and terms alone or in pairs, whose tone is the question's."""
    rng = random.Random(0)
    subjects = {clause.subject for one in labelled for clause in one.clauses or () if clause.subject} - {
        OVERALL
    }
    english = corpus.loc[corpus["kind"] != "translated", "aspects"].dropna()
    terms = Counter(aspect["term"].lower() for aspects in english for aspect in aspects)
    topics = sorted(subjects | {term for term, uses in terms.items() if uses > 2 and len(term) < 25})
    for topic in topics:
        for question in (None, rng.choice(["cons", "cons", "pros", "improve"])):
            tone, intent = _SAID[question]  # type: ignore[index]
            named = [topic, rng.choice(topics)] if question and rng.random() < 0.25 else [topic]
            text = ", ".join(named)
            aspects = [Aspect(0, len(topic), tone), Aspect(len(text) - len(named[-1]), len(text), tone)]
            clause = Clause(0, len(text), tone, intent, text, "")
            yield Labelled(text, aspects, [clause], question)  # type: ignore[arg-type]


def under_questions(labelled: list[Labelled]) -> Iterator[Labelled]:
    """Short texts of one tone, below a question. What is said outright holds against the question too."""
    rng = random.Random(0)
    for one in labelled:
        tones = {clause.tone for clause in one.clauses or ()}
        if len(one.text) < 160 and not one.question and tones in ({"positive"}, {"negative"}):
            against = len(one.text) > 30 and rng.random() < _AGAINST_THE_QUESTION
            questions: list[Question] = ["pros"] if ("positive" in tones) != against else ["cons", "improve"]
            yield one._replace(question=rng.choice(questions))


def clauses_alone(labelled: list[Labelled]) -> Iterator[Labelled]:
    """A codebook's examples are read like this."""
    for one in labelled:
        for clause in one.clauses if one.clauses and len(one.clauses) > 1 else ():
            if clause.subject and 25 < (length := clause.end - clause.start) < 120:
                yield Labelled(
                    one.text[clause.start : clause.end], None, [clause._replace(start=0, end=length)]
                )
