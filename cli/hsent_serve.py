"""`hsent serve`."""

import ipaddress
import os
from contextlib import suppress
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
@lang_option
@device_option
def serve(model: Path | None, host: str, port: int, lang: str, device: str) -> None:
    """Serve ratings, opinions and keyphrases over HTTP. HSENT_TOKEN, if set, is required as a
    bearer token."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UsageError('hsent serve needs FastAPI. In the project\'s folder, run: pip install ".[serve]"')
    token, is_local = os.environ.get("HSENT_TOKEN"), host == "localhost"
    with suppress(ValueError):
        is_local = ipaddress.ip_address(host).is_loopback
    if not (token or is_local):
        click.echo("Warning: anyone who can reach this address can use it. Set HSENT_TOKEN.", err=True)
    import uvicorn

    import hetero_sentiment
    from hetero_sentiment.service.app import make_app

    loaded = hetero_sentiment.RatingModel.load(model, device=device) if model else None
    uvicorn.run(
        make_app(loaded, token=token, lang=lang, device=device), host=host, port=port, access_log=False
    )
