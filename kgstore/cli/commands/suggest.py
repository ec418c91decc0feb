from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import json_option, limit_option, pass_kg, sources_options

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("suggest")
@click.argument("ref")
@click.argument("terms", nargs=-1, required=True, metavar="TERM...")
@sources_options
@limit_option("How many from each source.", 5)
@json_option
@pass_kg
def command(kg: KGStore, ref: str, terms: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Suggest parents for a term, or a type for several.

    \b
    Example:
      kgstore suggest food lemon lime kumquat
    """
    from kgstore.cli.suggestions import print_suggestions

    print_suggestions(kg.suggest(ref, terms, **options), as_json=as_json)
