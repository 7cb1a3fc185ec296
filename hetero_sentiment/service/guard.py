"""What every request passes first: the token, the limit on its size, and the limit on requests in hand."""

import hmac

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20
MAX_IN_HAND = 64
_TOO_LARGE = f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes. Send fewer texts at a time."


class Guard:
    """ASGI middleware for the routes under /v1. It refuses a request before reading more of it than
    it must."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token, self._in_hand = app, token, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1"):
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send)
        size = 0

        async def counted() -> Message:  # A chunked body states no length.
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        self._in_hand += 1
        try:
            await self._app(scope, counted, send)
        finally:
            self._in_hand -= 1

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), self._token.encode())
        ):
            return JSONResponse(
                {"detail": "Send the token as Authorization: Bearer TOKEN."},
                401,
                {"WWW-Authenticate": "Bearer"},
            )
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return JSONResponse({"detail": _TOO_LARGE}, 413)
        if self._in_hand >= MAX_IN_HAND:
            return JSONResponse({"detail": "The service is busy. Try again soon."}, 503, {"Retry-After": "1"})
        return None
