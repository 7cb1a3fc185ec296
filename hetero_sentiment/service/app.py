"""The routes."""

from dataclasses import asdict
from importlib.metadata import version
from threading import Lock
from typing import TYPE_CHECKING, Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer

from hetero_sentiment.analysis.report.templates import templates
from hetero_sentiment.opinions.tagger import OpinionTagger
from hetero_sentiment.service import answers
from hetero_sentiment.service.bodies import MAX_TEXTS, Documents, Texts, review_bodies
from hetero_sentiment.service.guard import Guard
from hsent_core.errors import HsentError
from keyext import KeyphraseExtractor

if TYPE_CHECKING:
    from hetero_sentiment.ratings.api import RatingModel


def make_app(
    model: "RatingModel | None",
    *,
    token: str | None = None,
    local: bool = False,
    lang: str = "auto",
    device: str = "auto",
) -> FastAPI:
    """Everything is loaded and tried here, so that the first request is as quick as the rest."""
    tagger, extractor = OpinionTagger(lang=lang, device=device), KeyphraseExtractor(lang=lang, device=device)
    tagger.tag("Ready.")
    extractor.rank("A first text.")
    if model:
        model.predict(["Ready."])
    app = FastAPI(
        title="hetero-sentiment", version=version("hetero-sentiment"), docs_url=None, redoc_url=None
    )
    app.add_middleware(Guard, token=token, local=local and not token)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HsentError)(lambda _, error: JSONResponse({"detail": str(error)}, 422))
    bearer = [Depends(HTTPBearer(auto_error=False))]  # For the schema. `Guard` does the checking.
    review_body, reviews_body = review_bodies(model.attributes if model else ())
    turn = Lock()  # One request's work already fills the cores.

    def rating_model() -> "RatingModel":
        if model is None:
            raise HTTPException(404, "This service has no rating model. Start it as: hsent serve MODEL")
        return model

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        api = app.openapi()

        def example(route: dict[str, Any]) -> dict[str, Any]:
            name = route["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            fields = api["components"]["schemas"][name]["properties"]
            return {key: field["examples"][0] for key, field in fields.items() if "examples" in field}

        return HTMLResponse(templates(__package__).get_template("docs.html").render(api=api, example=example))

    @app.get("/health", response_model=answers.Health)
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version}

    @app.post("/v1/predict", response_model=answers.Predictions, dependencies=bearer)
    def predict(body: reviews_body) -> dict[str, Any]:  # type: ignore[valid-type]
        """Each review's likeliest and expected rating, and the probability of each rating."""
        with turn:
            return {"predictions": rating_model().predict_records(_cells(body)["reviews"])}

    @app.post("/v1/explain", response_model=answers.Explanation, dependencies=bearer)
    def explain(body: review_body) -> dict[str, Any]:  # type: ignore[valid-type]
        """As `hsent explain --json`."""
        with turn:
            cells = _cells(body)
            roles = {role: cells.pop(role) for role in ("text", "user", "product", "date")}
            return rating_model().explain(**roles, attributes=cells)

    @app.post("/v1/opinions", response_model=answers.Opinions, dependencies=bearer)
    def opinions(body: Texts) -> dict[str, Any]:
        """For each text, a line of `hsent opinions --format jsonl`."""
        with turn:
            return {
                "results": [
                    {"id": row, "stars": found.stars, "language": found.language, "mentions": found.mentions}
                    for row, found in enumerate(tagger.read(body.texts), 1)
                ]
            }

    @app.post("/v1/keyphrases", response_model=answers.Keyphrases, dependencies=bearer)
    def keyphrases(body: Documents) -> dict[str, Any]:
        """For each text, a line of `keyext rank --format jsonl`."""
        with turn:
            ranked = enumerate(extractor.rank_many(body.texts, body.top), 1)
            return {
                "results": [{"id": str(row), "keyphrases": list(map(asdict, found))} for row, found in ranked]
            }

    return app


def _cells(body: Any) -> dict[str, Any]:
    return body.model_dump(by_alias=True)


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """Names each field, without FastAPI's echo of the input."""
    faults = [
        {"field": ".".join(map(ascii, fault["loc"][1:])).replace("'", ""), "message": fault["msg"]}
        for fault in error.errors()[:20]
    ]
    if any(fault["type"] == "too_long" for fault in error.errors()):
        return JSONResponse({"detail": f"A request may hold at most {MAX_TEXTS} texts."}, 413)
    return JSONResponse({"detail": faults}, 422)
