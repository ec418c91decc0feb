from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import json_option, limit_option, pass_kg, sources_options

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command("populate")
@click.argument("ref")
@click.argument("concept")
@click.option(
    "--how",
    type=click.Choice(["seeds", "type", "distant"]),
    default="seeds",
    show_default=True,
    help="Terms near the seeds, the type's members in --graph, or terms near both.",
)
@click.option(
    "--seed", "seeds", multiple=True, metavar="TERM", help="An example; may repeat. Default: the concept's children."
)
@click.option("--terms", metavar="FILE", help="A term list to choose from.")
@sources_options
@click.option("--type", "graph_type", default="", help="The type in the graph. Default: the concept's link or name.")
@limit_option("How many to suggest.", 10)
@json_option
@pass_kg
def command(kg: KGStore, ref: str, concept: str, terms: str | None, as_json: bool, **options: Any) -> None:
    """Suggest more children for a concept.

    Nothing is changed; `kgstore edit REF place` accepts one.

    \b
    Example:
      kgstore populate food fruit --terms candidates.txt
      kgstore populate food cheese --how type --graph products
    """
    from kgstore.cli.suggestions import print_suggestions

    print_suggestions(kg.populate(ref, concept, terms=terms or (), **options), as_json=as_json)
