"""The bodies of the answers."""

from pydantic import BaseModel

from hetero_sentiment.opinions.mentions import Mention
from keyext.documents import Keyphrase


class Health(BaseModel):
    status: str
    version: str


class Prediction(BaseModel):
    predicted: int | float
    expected: float
    probabilities: dict[str, float]


class Predictions(BaseModel):
    predictions: list[Prediction]


class MarkedWord(BaseModel):
    text: str
    start: int
    end: int
    effect: float


class Explanation(BaseModel):
    text: str
    predicted: int | float
    expected: float
    base: float
    parts: dict[str, float]
    user_reviews: int
    product_reviews: int
    words: list[MarkedWord]


class TextOpinions(BaseModel):
    id: int
    stars: float | None
    language: str
    mentions: list[Mention]


class Opinions(BaseModel):
    results: list[TextOpinions]


class TextKeyphrases(BaseModel):
    id: str
    keyphrases: list[Keyphrase]


class Keyphrases(BaseModel):
    results: list[TextKeyphrases]
