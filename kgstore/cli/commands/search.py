from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kgstore.cli.options import json_option, limit_option, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("search")
@click.argument("ref")
@click.argument("text")
@limit_option("How many to list.", 20)
@json_option
@pass_kg
def command(kg: KGStore, ref: str, text: str, limit: int, as_json: bool) -> None:
    """Find concepts by part of a name or synonym.

    \b
    Example:
      kgstore search food tomatoe
    """
    from kgstore.cli.output import print_json, print_table

    matches = kg.at(ref, hold=False).search(text, limit=limit).items
    if as_json:
        print_json(matches)
    else:
        rows = ((m.name, m.id, ", ".join(m.parents), m.text * (m.text != m.name)) for m in matches)
        print_table(("name", "id", "under", "found as"), rows)
