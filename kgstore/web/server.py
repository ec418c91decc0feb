"""Putting the pages and the API behind the guard, on a socket."""

import re
import secrets
import socket
from collections.abc import Callable

import uvicorn
from nicegui import ui

from kgstore.api import KGStore
from kgstore.errors import InputError
from kgstore.progress import silent
from kgstore.web.guard import Guard, is_loopback
from kgstore.web.routes import create_api
from kgstore.web.settings import Settings
from kgstore.web.site import add_pages

_FAVICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#2457c5" stroke="#2457c5">'
    '<path d="M8 3 3 13M8 3l5 10"/><circle cx="8" cy="3" r="2"/><circle cx="3" cy="13" r="2"/>'
    '<circle cx="13" cy="13" r="2"/></svg>'
)


def serve(kg: KGStore, settings: Settings, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is given the address to open. A process can do this once."""
    if settings.token and not re.fullmatch(r"[\w.~-]{16,}", settings.token, re.ASCII):
        raise InputError("A token needs at least 16 letters, digits or . ~ _ - characters.")
    made = None if settings.token or is_loopback(settings.host) else secrets.token_urlsafe(24)
    with _listen(settings) as listener:
        quiet = kg.fork(progress=silent)
        app = create_api(quiet)
        add_pages(quiet, settings, app.openapi())
        ui.run_with(app, title="kgstore", favicon=_FAVICON, show_welcome_message=False, reconnect_timeout=30)
        app.add_middleware(Guard, token=settings.token or made)
        host = {"0.0.0.0": "localhost", "::": "localhost"}.get(settings.host, settings.host)
        address = f"[{host}]" if ":" in host else host
        ready(f"http://{address}:{listener.getsockname()[1]}/" + (f"?token={made}" if made else ""))
        config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=512)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
