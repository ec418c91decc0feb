from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import (
    contact_option,
    into_option,
    json_option,
    limit_option,
    message_option,
    pass_kg,
    together,
    yes_option,
)

if TYPE_CHECKING:
    from kgstore.api import KGStore
    from kgstore.induction.results import Induced

_TERMS_SHOWN = 50
_SKIPS_PER_FILE = 5
_LARGEST_TREE_SHOWN = 200

_annotation_options = together(
    click.option("--min-count", type=int, help="How often a term must occur. Default: 1 to 5, by corpus size."),
    click.option("--workers", type=int, help="Processes that annotate. Default: one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Annotate on this Dask cluster."),
)


@click.group()
def command() -> None:
    """Build a taxonomy from documents.

    \b
    Example:
      kgstore corpus add papers ./pdfs
      kgstore corpus induce papers --into topics
    """


@command.command()
@click.argument("name", metavar="CORPUS")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--text-field", metavar="FIELD", help="The field of JSON records that holds the text.")
@json_option
@pass_kg
def add(kg: "KGStore", name: str, paths: tuple[str, ...], text_field: str | None, as_json: bool) -> None:
    """Add files and folders to a corpus, new or not.

    It reads English text, Markdown, HTML, JSON, JSON Lines, PDF and Word, gzipped too, and names what it skips.

    \b
    Example:
      kgstore corpus add papers ./pdfs abstracts.jsonl.gz
    """
    from itertools import groupby

    from kgstore.cli.output import print_json, printable, say
    from kgstore.wording import count

    result = kg.corpus_add(name, paths, text_field=text_field)
    for path, group in groupby(result.skipped, lambda each: each.path):
        reasons = [each.reason for each in group]
        more = [f"and {len(reasons) - _SKIPS_PER_FILE:,} more; --json lists all"] if reasons[_SKIPS_PER_FILE:] else []
        for reason in reasons[:_SKIPS_PER_FILE] + more:
            say(printable(f"Skipped {path}: {reason}"))
    if as_json:
        print_json(result)
        return
    others = {"already there": result.already_there, "replaced": result.replaced, "skipped": len(result.skipped)}
    notes = "".join(f", {number:,} {what}" for what, number in others.items() if number)
    say(f"Added {count(result.added, 'document')}{notes}. {name} has {result.documents:,}.")


@command.command("list")
@json_option
@pass_kg
def list_(kg: "KGStore", as_json: bool) -> None:
    """List the corpora with their size, status and dates.

    \b
    Example:
      kgstore corpus list
    """
    from rich.filesize import decimal

    from kgstore.cli.output import print_json, print_table, say
    from kgstore.wording import local_time

    corpora = kg.corpus_list()
    if as_json:
        print_json(corpora)
    elif not corpora:
        say("There is no corpus yet. Create one with `kgstore corpus add NAME PATH...`.")
    else:
        print_table(
            ["corpus", "documents", "size", "status", "created", "modified", "induced", "into"],
            (
                [each.name, f"{each.documents:,}", decimal(each.bytes), each.status]
                + [time and local_time(time) for time in (each.created, each.modified, each.induced)]
                + [each.induced_into or ""]
                for each in corpora
            ),
        )


@command.command()
@click.argument("name", metavar="CORPUS")
@limit_option(f"How many. Default: {_TERMS_SHOWN}, and all with --json.")
@_annotation_options
@json_option
@pass_kg
def terms(kg: "KGStore", name: str, limit: int | None, as_json: bool, **options: Any) -> None:
    """List a corpus's terms, best first.

    \b
    Example:
      kgstore corpus terms papers -n 200
    """
    from kgstore.cli.output import print_json, print_table

    found = kg.corpus_terms(name, limit=_TERMS_SHOWN if limit is None and not as_json else limit, **options)
    if as_json:
        print_json(found)
    else:
        print_table(
            ["term", "score", "frequency", "documents", "also"],
            ([t.term, t.score, t.frequency, t.documents, ", ".join((t.acronyms + t.variants)[:3])] for t in found),
        )


@command.command()
@click.argument("name", metavar="CORPUS")
@into_option
@click.option(
    "--approach",
    type=click.Choice(["all", "patterns", "links", "spon"]),
    help="Save one approach's own pairs. Default: all, which builds one deep taxonomy from them.",
)
@click.option("--root", metavar="TERM", help="Put the top types under this concept. Default: they are the roots.")
@click.option("--min-score", type=float, help="From 0 to 1; higher keeps fewer, surer edges. Default: 0.6.")
@click.option("--min-pair-count", type=int, help="How often patterns must find a pair. Default: 1.")
@click.option("--rebuild", is_flag=True, help="Also re-place the induced concepts that no curator has decided.")
@click.option("--link-to", metavar="SOURCE", help="wikidata (the live service), a Wikidata dump, or a REF.")
@contact_option
@click.option("--similarity", type=float, help="The type model drops links that fit less. Default: 0.2.")
@click.option("--dimension", type=int, help="Of the type model. Default: 100.")
@click.option("--epochs", type=int, help="Of the type model. Default: 5 to 50, by corpus size.")
@click.option("--learning-rate", type=float, help="Of the type model. Default: 0.025.")
@click.option("--word-min-count", type=int, help="The type model's minimum count for other words. Default: 5.")
@click.option("--incremental", is_flag=True, help="Train the last type model further, on the new documents only.")
@click.option("--spon", is_flag=True, help="Also run SPON, on which IBM holds patents.")
@click.option("--spon-folds", type=int, help="Default: 5.")
@click.option("--spon-top-k", type=int, help="Types to propose for each other term. Default: 3.")
@click.option("--spon-threshold", type=float, help="Pairs that score less are removed. Default: 0.5.")
@click.option("--spon-top-m", type=int, help="Types are ranked by this many best instances. Default: 10.")
@_annotation_options
@message_option
@json_option
@pass_kg
def induce(kg: "KGStore", name: str, into: str, as_json: bool, spon: bool, **options: Any) -> None:
    """Build a taxonomy from a corpus, or add the corpus's new terms to one.

    Each stage is cached, so a stopped run goes on when the command is run again.

    \b
    Example:
      kgstore corpus induce papers --into topics
      kgstore corpus induce papers --into stated --approach patterns
    """
    from kgstore.cli.output import print_json
    from kgstore.cli.placements import print_induced
    from kgstore.corpus.settings import SponSettings, TypeModelSettings

    given = {option: value for option, value in options.items() if value is not None}
    fields = {"word_min_count": "min_count", **{same: same for same in ("dimension", "epochs", "learning_rate")}}
    type_model = TypeModelSettings(**{field: given.pop(option) for option, field in fields.items() if option in given})
    tuning = {option.removeprefix("spon_"): given.pop(option) for option in list(given) if option.startswith("spon_")}
    spon = spon or given.get("approach") == "spon"
    if tuning and not spon:
        raise click.UsageError("The --spon-* options need --spon.")
    result = kg.corpus_induce(name, into=into, type_model=type_model, spon=spon and SponSettings(**tuning), **given)
    if as_json:
        print_json(result)
    elif result.revision and result.added > _LARGEST_TREE_SHOWN:
        _print_largest_types(kg, result, into)
    else:
        print_induced(kg, result, into)


def _print_largest_types(kg: "KGStore", result: "Induced", into: str) -> None:
    from kgstore.cli.output import print_table, say
    from kgstore.cli.revisions import short
    from kgstore.induction.problem import reachable

    assert result.revision
    state = kg.show(result.revision.ref)
    size = {concept: len(reachable([concept], state.children)) - 1 for concept in state.children}

    def largest(concepts: list[str], count: int) -> list[str]:
        return sorted(concepts, key=lambda concept: -size.get(concept, 0))[:count]

    def names(concepts: list[str]) -> str:
        return ", ".join(state.concepts[concept].name for concept in concepts)

    rows = (
        [names([root]), size.get(root, 0), names(largest(state.children.get(root, []), 4))]
        for root in largest(state.roots, 20)
    )
    print_table(["root", "concepts", "such as"], rows)
    if result.removed:
        say(f"Left out {len(result.removed):,} term(s) that a curator removed.")
    say(
        f"Committed {short(result.revision)}: {result.added:,} new concepts; {len(state.roots):,} roots. "
        f"`kgstore show {into}` prints the tree, and `kgstore review {into}` lists the uncertain edges."
    )


@command.command()
@click.argument("name", metavar="CORPUS")
@yes_option
@json_option
@pass_kg
def remove(kg: "KGStore", name: str, yes: bool, as_json: bool) -> None:
    """Delete a corpus with its documents and sentences. Taxonomies stay.

    \b
    Example:
      kgstore corpus remove papers
    """
    from kgstore.cli.output import print_json, say

    if not yes:
        click.confirm(f"Delete the corpus {name}?", abort=True, err=True)
    kg.corpus_remove(name)
    if as_json:
        print_json({"deleted": name})
    else:
        say(f"Deleted the corpus {name}.")
