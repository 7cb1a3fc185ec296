"""What every request passes first: its host, the token, and the limits on size, time and number."""

import asyncio
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20
MAX_IN_HAND = 64
UPLOAD_SECONDS = 10
_TOO_LARGE = f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes. Send fewer texts at a time."


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware. A request is in hand only once its body is here, so stalled uploads block nobody.

    With `local`, the Host header must be this machine's, or a web page could point its own name at us.
    """

    def __init__(self, app: ASGIApp, token: str | None, local: bool) -> None:
        self._app, self._token, self._local, self._in_hand = app, token, local, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = self._refusal(scope["path"], Headers(scope=scope)) or await _body(receive)
        if isinstance(body, bytes) and self._in_hand >= MAX_IN_HAND and scope["path"] != "/health":
            body = _answer(503, "The service is busy. Try again soon.", {"Retry-After": "1"})
        if not isinstance(body, bytes):
            return await body(scope, receive, send)
        waiting: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        self._in_hand += 1
        try:
            await self._app(scope, replay, send)
        finally:
            self._in_hand -= 1

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        if self._local and not is_loopback(_host_name(headers.get("host", ""))):
            return _answer(
                400, "The Host header must be localhost. To serve under another name, set HSENT_TOKEN."
            )
        scheme, _, given = headers.get("authorization", "").partition(" ")
        right = scheme.lower() == "bearer" and hmac.compare_digest(
            given.encode("latin-1"), (self._token or "").encode()
        )
        if self._token and path.startswith("/v1") and not right:
            return _answer(
                401, "Send the token as Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"}
            )
        return _answer(413, _TOO_LARGE) if int(headers.get("content-length", 0)) > MAX_BODY_BYTES else None


async def _body(receive: Receive) -> bytes | JSONResponse:
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            while len(body) <= MAX_BODY_BYTES:  # A chunked body states no length.
                body += (message := await receive()).get("body", b"")
                if not message.get("more_body"):
                    break
    except TimeoutError:
        return _answer(408, f"The body did not arrive within {UPLOAD_SECONDS} s.", {"Connection": "close"})
    return _answer(413, _TOO_LARGE) if len(body) > MAX_BODY_BYTES else bytes(body)


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _answer(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
