from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import into_option, json_option, merge_options, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("merge")
@click.argument("ref")
@into_option
@merge_options
@json_option
@pass_kg
def command(kg: KGStore, ref: str, as_json: bool, **options: Any) -> None:
    """Merge a ref into a branch, three ways.

    \b
    Example:
      kgstore merge food@draft --into food
      kgstore merge food@draft --into food --resolve parents:tomato=theirs
    """
    from kgstore.cli.changes import conflicts_as_json, print_outcome

    with conflicts_as_json(as_json):
        print_outcome(kg.merge(ref, **options), as_json=as_json, dry_run=options["dry_run"])
