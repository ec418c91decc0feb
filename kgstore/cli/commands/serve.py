from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import contact_option, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8470, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@click.option("--token", envvar="KGSTORE_TOKEN", help="Better given as KGSTORE_TOKEN. Made at random where needed.")
@click.option("--model", metavar="MODEL", help="A chat model that visitors may choose for induction.")
@click.option("--base-url", metavar="URL", help="Where that model is served.")
@click.option("--graph", metavar="SOURCE", help="A Wikidata dump, or wikidata, that visitors may populate from.")
@contact_option
@pass_kg
def command(kg: KGStore, **options: Any) -> None:
    """Serve the spreadsheet and the HTTP API.

    \b
    Example:
      kgstore serve --port 8470
    """
    from kgstore.cli.output import say
    from kgstore.web.server import serve
    from kgstore.web.settings import Settings

    serve(kg, Settings(**options), lambda url: say(f"Open {url}  (Ctrl-C stops it; the API is under /api)"))
