from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import into_option, json_option, merge_options, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


def _by_role(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for value in values:
        role, is_pair, header = value.partition("=")
        if not is_pair:
            raise click.BadParameter(f"write {value!r} as ROLE=HEADER, as in parent=Broader.")
        columns.setdefault(role.strip().lower(), []).append(header)
    return columns


@click.command("import")
@click.argument("file")
@into_option
@click.option("--add", is_flag=True, help="Add the file's content and remove nothing.")
@click.option("--replace", is_flag=True, help="Make the file the new state, discarding local edits.")
@click.option("--since", metavar="REF", help="The file is an edited export of this revision.")
@merge_options
@click.option(
    "--format", metavar="FORMAT", help="table, paths, outline, json, obo, rdf, skos or owl. Default: by content."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADER",
    callback=_by_role,
    help="Name a column, by header or number: id, name, parent, parent_id, code, path, level (repeat it), depth, "
    "definition or synonyms.",
)
@click.option("--no-header", "header", flag_value=False, default=True, help="The table's first row is data.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet to read.")
@click.option(
    "--repeated",
    type=click.Choice(["same", "distinct"]),
    help="Whether a name that recurs under several parents, with no id, is one concept.",
)
@click.option("--lang", metavar="TAG", help="The language whose RDF labels become names. Default: en.")
@click.option("--base", metavar="IRI", help="What relative IRIs are resolved against.")
@click.option("--lenient", is_flag=True, help="Create missing parents, and keep literals that misfit their datatype.")
@json_option
@pass_kg
def command(kg: KGStore, file: str, as_json: bool, **options: Any) -> None:
    """Create a taxonomy from a file, or commit what a file changes.

    Reads SKOS, OWL, RDFS, OBO, CSV, TSV, XLSX, paths, outlines and JSON, also gzipped. FILE may be - for standard
    input. Importing again keeps local edits.

    \b
    Example:
      kgstore import thesaurus.ttl --into unesco
      kgstore import products.xlsx --into shop --column name=Label --column parent=Above
    """
    from msgspec.structs import asdict

    from kgstore.cli.changes import conflicts_as_json, print_committed
    from kgstore.cli.output import print_json, print_lines, printable, say
    from kgstore.wording import count

    with conflicts_as_json(as_json):
        result = kg.import_(file, **options)
    if as_json:
        fields = asdict(result)
        print_json({"summary": (diff := fields.pop("diff")).summary, **fields, "changes": diff.changes})
        return
    languages = f"; labels in {', '.join(result.languages)}" if result.languages else ""
    counts = ", ".join(map(count, (result.concepts, result.edges, result.roots), ("concept", "edge", "root")))
    print_lines(map(printable, [f"Read {result.source} as {result.layout}: {counts}{languages}."]))
    for message in result.messages:
        say(message)
    print_committed(result.diff, result.revision, dry_run=options["dry_run"])
