"""Options that several commands share. Importing this must stay cheap."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def _remember_uri(ctx: click.Context, _: click.Parameter, uri: str | None) -> None:
    if uri:
        ctx.meta["kgstore.uri"] = uri


def _pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"write {value!r} as {option.metavar}.")
    return {key: side for key, _, side in (value.rpartition("=") for value in values)}


uri_option = click.option(
    "--uri",
    metavar="URI",
    expose_value=False,
    callback=_remember_uri,
    help="A Neo4j of your own, instead of the private one. Also KGSTORE_URI.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
into_option = click.option("--into", required=True, metavar="REF", help="The branch to write to; a new one is created.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
message_option = click.option("-m", "--message", help="The revision's message.")
contact_option = click.option(
    "--contact", metavar="ADDRESS", help="Your e-mail or web address, which live Wikidata asks for."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
prefer_option = click.option(
    "--prefer",
    type=click.Choice(["ours", "theirs"]),
    help="Settle all other conflicts for the branch (ours) or for what comes in (theirs).",
)
resolve_option = click.option(
    "--resolve", multiple=True, metavar="ID=SIDE", callback=_pairs, help="Settle one conflict; may repeat."
)


def _import_driver_alone() -> None:
    """The driver imports these if it can, to accept their types; that would be 40% of a short command's time."""
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import neo4j  # noqa: F401
    finally:
        for name in hidden:
            del sys.modules[name]


def pass_kg(command: Callable[..., None]) -> Callable[..., None]:
    """Call the command with a `KGStore` first, whose progress shows on standard error."""

    @uri_option
    @wraps(command)
    def connected(*arguments: Any, **options: Any) -> None:
        _import_driver_alone()
        from kgstore.api import connect
        from kgstore.cli.progress import display

        try:
            with connect(click.get_current_context().meta.get("kgstore.uri"), progress=display) as kg:
                command(kg, *arguments, **options)
        finally:
            display.clear()

    return connected


def sources_options(command: Callable[..., None]) -> Callable[..., None]:
    """Where suggestions come from."""
    corpus = click.option("--corpus", help="Default: the one that the taxonomy was induced from; '' for none.")
    graph = click.option("--graph", help="A knowledge graph: a taxonomy, a Wikidata dump, or wikidata (the service).")
    return corpus(graph(contact_option(command)))
