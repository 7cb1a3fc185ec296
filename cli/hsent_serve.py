"""`hsent serve`."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from hsent_core.errors import UsageError

from .common import examples
from .hsent_opinions import lang_option
from .options import device_option


@click.command(
    epilog=examples("hsent serve model\nHSENT_TOKEN=secret hsent serve --host 0.0.0.0 --port 8080")
)
@click.argument("model", type=click.Path(path_type=Path), required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8000, show_default=True)
@click.option("--no-auth", is_flag=True, help="Serve beyond this machine without a token.")
@lang_option
@device_option
def serve(model: Path | None, host: str, port: int, no_auth: bool, lang: str, device: str) -> None:
    """Serve ratings, opinions and keyphrases over HTTP. HSENT_TOKEN, if set, is required as a
    bearer token."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UsageError('hsent serve needs FastAPI. In the project\'s folder, run: pip install ".[serve]"')
    from hetero_sentiment.service.guard import UPLOAD_SECONDS, is_loopback

    token, local = os.environ.get("HSENT_TOKEN"), is_loopback(host)
    if not (token or local or no_auth):
        raise UsageError(
            f"Anyone who can reach {host} could use the service. Set HSENT_TOKEN, or pass --no-auth."
        )
    import uvicorn

    import hetero_sentiment
    from hetero_sentiment.service.app import make_app

    loaded = hetero_sentiment.RatingModel.load(model, device=device) if model else None
    app = make_app(loaded, token=token, local=local and not no_auth, lang=lang, device=device)
    # One worker, whatever WEB_CONCURRENCY says: a request already fills the cores.
    uvicorn.run(
        app, host=host, port=port, access_log=False, workers=1, timeout_graceful_shutdown=6 * UPLOAD_SECONDS
    )
