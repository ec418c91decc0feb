from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import json_option, merge_options, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("revert")
@click.argument("ref")
@click.option("--into", metavar="REF", help="The branch to write to. Default: the one that REF names, else main.")
@merge_options
@json_option
@pass_kg
def command(kg: KGStore, ref: str, as_json: bool, **options: Any) -> None:
    """Undo one revision with a new one.

    \b
    Example:
      kgstore revert food
      kgstore revert food@draft~2
    """
    from kgstore.cli.changes import conflicts_as_json, print_outcome

    with conflicts_as_json(as_json):
        print_outcome(kg.revert(ref, **options), as_json=as_json, dry_run=options["dry_run"])
