"""Who may connect, and how much they may send. It stands before every route, websockets included."""

import ipaddress
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgstore.web.settings import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES

_COOKIE = "kgstore-token"
_HEADERS = {
    # NiceGUI's pages need inline scripts and eval; nothing may come from, or go to, another site.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Guard:
    """Without a token, only pages and programs that call this machine by a loopback name get in."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        limit = (
            MAX_UPLOAD_BYTES
            if "/upload/" in scope["path"] and scope["path"].startswith("/_nicegui/")
            else MAX_REQUEST_BYTES
        )
        too_large = f"The request is larger than the limit of {limit // 2**20} MB."
        connection, received = HTTPConnection(scope), 0
        refusal = self._refusal(connection)
        if refusal is None and int(connection.headers.get("content-length", 0)) > limit:
            refusal = _error(413, too_large)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if refusal is None:
            await self._app(scope, counted, hardened)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, hardened)

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        headers = connection.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _error(403, "Requests from pages of other sites are refused.")
        # Images and scripts are fetched with no Origin. Following a link to a page is harmless.
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-dest") != "document":
            return _error(403, "Requests from pages of other sites are refused.")
        if self._token is None:
            with suppress(ValueError):
                if is_loopback(urlsplit(f"//{host}").hostname or ""):
                    return None
            return _error(403, "This server answers only to localhost. To use another name, start it with a token.")
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if self._is_token(connection.query_params.get("token", "")) and connection.scope.get("method") == "GET":
            response = RedirectResponse(connection.url.remove_query_params("token"), 303)
            response.set_cookie(_COOKIE, self._token, httponly=True, secure=connection.url.is_secure, samesite="lax")
            return response
        if (scheme.lower() == "bearer" and self._is_token(bearer)) or self._is_token(
            connection.cookies.get(_COOKIE, "")
        ):
            return None
        refusal = _error(401, "Send the token as `Authorization: Bearer TOKEN`, or open /?token=TOKEN in a browser.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), (self._token or "").encode())


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
