"""The routes."""

from dataclasses import asdict
from importlib.metadata import version
from threading import Lock
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.service.bodies import MAX_TEXTS, Documents, Review, Reviews, Texts
from hetero_sentiment.service.guard import Guard
from hsent_core.errors import HsentError
from keyext import KeyphraseExtractor

if TYPE_CHECKING:
    from hetero_sentiment.ratings.api import RatingModel


def make_app(
    model: "RatingModel | None", *, token: str | None = None, lang: str = "en", device: str = "auto"
) -> FastAPI:
    """Everything is loaded and tried here, so that the first request is as quick as the rest."""
    tagger, extractor = OpinionTagger(lang=lang, device=device), KeyphraseExtractor(lang=lang, device=device)
    tagger.tag("Ready.")
    extractor.rank("A first text.")
    if model:
        model.predict(["Ready."])
    app = FastAPI(title="hetero-sentiment", version=version("hetero-sentiment"), redoc_url=None)
    app.add_middleware(Guard, token=token)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HsentError)(lambda _, error: JSONResponse({"detail": str(error)}, 422))
    turn = Lock()  # One request's work already fills the cores.

    def rating_model() -> "RatingModel":
        if model is None:
            raise HTTPException(404, "This service has no rating model. Start it as: hsent serve MODEL")
        return model

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version}

    @app.post("/v1/predict")
    def predict(body: Reviews) -> dict[str, Any]:
        """Each review's likeliest and expected rating, and the probability of each rating."""
        with turn:
            return {"predictions": rating_model().predict_records(list(map(_cells, body.reviews)))}

    @app.post("/v1/explain")
    def explain(body: Review) -> dict[str, Any]:
        """As `hsent explain --json`."""
        with turn:
            return rating_model().explain(**_cells(body))

    @app.post("/v1/opinions")
    def opinions(body: Texts) -> dict[str, Any]:
        """For each text, a line of `hsent opinions --format jsonl`."""
        with turn:
            return {
                "results": [
                    {"id": row, **asdict(found)} for row, found in enumerate(tagger.read(body.texts), 1)
                ]
            }

    @app.post("/v1/keyphrases")
    def keyphrases(body: Documents) -> dict[str, Any]:
        """For each text, a line of `keyext rank --format jsonl`."""
        with turn:
            ranked = enumerate(extractor.rank_many(body.texts, body.top), 1)
            return {
                "results": [{"id": str(row), "keyphrases": list(map(asdict, found))} for row, found in ranked]
            }

    return app


def _cells(review: Review) -> dict[str, str]:
    return {name: "" if value is None else str(value) for name, value in review}


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """Names each field, without FastAPI's echo of the input."""
    faults = [
        {"field": ".".join(map(ascii, fault["loc"][1:])).replace("'", ""), "message": fault["msg"]}
        for fault in error.errors()[:20]
    ]
    if any(fault["type"] == "too_long" for fault in error.errors()):
        return JSONResponse({"detail": f"A request may hold at most {MAX_TEXTS} texts."}, 413)
    return JSONResponse({"detail": faults}, 422)
