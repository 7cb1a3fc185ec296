"""The bodies of the requests. An unknown field is an error, so none can name a file or a model."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, create_model

MAX_TEXTS, MAX_CHARACTERS = 256, 100_000


def _mended(value: Any) -> Any:
    """A text that was cut may end in half of an emoji, which nothing can encode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=MAX_CHARACTERS), BeforeValidator(_mended)]
# Not pydantic's own type, which takes "20240301" for seconds since 1970.
Date = Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text).isoformat())]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Review(_Body):
    text: Text | None = Field(None, examples=["Great screen, but the battery is awful."])
    user: Text | int | None = None
    product: Text | int | None = None
    date: Date | None = Field(None, description="In ISO form, such as 2024-03-01")


def review_bodies(attributes: Iterable[str]) -> tuple[Any, Any]:
    """The bodies of one review and of several, with a field for each of a model's attributes."""
    cell = Text | bool | int | FiniteFloat | Annotated[list[Text], Field(max_length=100)] | None
    fields: dict = {f"attribute{n}": (cell, Field(None, alias=name)) for n, name in enumerate(attributes)}
    review: Any = create_model("Review", __base__=Review, **fields)
    listed = Field(max_length=MAX_TEXTS, examples=[[{"text": "Great screen."}]])
    return review, create_model("Reviews", __base__=_Body, reviews=(list[review], listed))


class Texts(_Body):
    texts: list[Text] = Field(max_length=MAX_TEXTS, examples=[["The tomato soup was cold."]])


class Documents(Texts):
    top: int = Field(15, ge=1, le=1000, examples=[5])
