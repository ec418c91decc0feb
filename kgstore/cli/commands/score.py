from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import dry_run_option, json_option, limit_option, local_model_options, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command()
@click.argument("ref")
@local_model_options
@limit_option("How many suspects to print.", 20)
@dry_run_option
@json_option
@pass_kg
def command(kg: "KGStore", ref: str, limit: int, as_json: bool, **options: Any) -> None:
    """Score every edge, and list those that have a better parent.

    The scores are committed, so they show on the IS_A relationships and in `review`. Nothing moves.

    \b
    Example:
      kgstore score food
    """
    from kgstore.cli.output import print_json, say
    from kgstore.cli.placements import print_placements
    from kgstore.cli.revisions import short

    result = kg.score(ref, **{name: value for name, value in options.items() if value is not None})
    if as_json:
        print_json(result)
        return
    print_placements(result.suspects[:limit])
    written = f"Committed {short(result.revision)}." if result.revision else "Nothing was written."
    say(f"Scored {result.edges:,} edges; another parent scores higher for {len(result.suspects):,}. {written}")
