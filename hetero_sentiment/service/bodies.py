"""The bodies of the requests. An unknown field is an error, so none can name a file or a model."""

import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_TEXTS, MAX_CHARACTERS = 256, 100_000

# Half of an emoji, as a cut text may end with, could not be written into an answer.
Text = Annotated[
    str, Field(max_length=MAX_CHARACTERS), AfterValidator(lambda text: text.encode(errors="replace").decode())
]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Review(_Body):
    text: Text
    user: Text | int | None = None
    product: Text | int | None = None
    date: datetime.date | datetime.datetime | None = None


class Reviews(_Body):
    reviews: list[Review] = Field(max_length=MAX_TEXTS)


class Texts(_Body):
    texts: list[Text] = Field(max_length=MAX_TEXTS)


class Documents(Texts):
    top: int = Field(15, ge=1, le=1000)
