from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kgstore.cli.options import json_option, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore
    from kgstore.model.findings import Level

_MOST_SHOWN = 20


@click.command("check")
@click.argument("ref")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "info"]),
    default="error",
    show_default=True,
    help="Exit with 1 if anything is found at this level or a graver one.",
)
@click.option(
    "--all", "everything", is_flag=True, help=f"List every finding, not {_MOST_SHOWN} of each warning or note."
)
@json_option
@pass_kg
def command(kg: KGStore, ref: str, fail_on: Level, everything: bool, as_json: bool) -> None:
    """Find cycles, redundant edges, orphans, label faults and links to deprecated concepts.

    It changes nothing, and exits with 0 if the taxonomy passes, 1 if it fails, and 2 if it could not be checked.

    \b
    Example:
      kgstore check food
      kgstore check food@draft --fail-on warning
    """
    from itertools import groupby

    from kgstore.cli.output import print_json, print_lines, printable
    from kgstore.wording import count

    click.get_current_context().meta["kgstore.error_code"] = 2
    report = kg.check(ref)
    if as_json:
        print_json(report)
    else:
        lines: list[str] = []
        for (level, check), group in groupby(report.findings, key=lambda finding: (finding.level, finding.check)):
            messages = [finding.message for finding in group]
            if len(messages) > _MOST_SHOWN and not everything and level != "error":
                messages[_MOST_SHOWN:] = [f"and {len(messages) - _MOST_SHOWN:,} more; --all lists them"]
            lines += (printable(f"{level:<8} {check}: {message}") for message in messages)
        counts = map(count, report.counts.values(), ("error", "warning", "note"))
        print_lines([*lines, ", ".join(counts) + "."])
    if report.fails(fail_on):
        raise SystemExit(1)
