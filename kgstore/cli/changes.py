"""Printing diffs and the outcome of a commit."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from kgstore.cli.output import print_json, print_lines, say
from kgstore.curation.committing import Outcome
from kgstore.model.conflicts import ConflictError
from kgstore.model.diff import Diff
from kgstore.reports.text import lines

_COLOURS = {"added": "green", "removed": "red", "moved": "blue", "renamed": "magenta", "deprecated": "yellow"}


def print_diff(diff: Diff) -> None:
    print_lines(click.style(line, fg=_COLOURS.get(kind.removeprefix("parent_"))) for kind, line in lines(diff))


def print_outcome(outcome: Outcome, *, as_json: bool, dry_run: bool = False) -> None:
    if as_json:
        print_json({"revision": outcome.revision, "summary": outcome.diff.summary, "changes": outcome.diff.changes})
        return
    print_diff(outcome.diff)
    if outcome.revision:
        say(f"Committed {outcome.revision.taxonomy}@{outcome.revision.id[:8]}.")
    else:
        say("Dry run: nothing was written." if dry_run else "No revision was made.")


@contextmanager
def conflicts_as_json(as_json: bool) -> Iterator[None]:
    """With --json, conflicts reach standard output too, for a program to resolve."""
    try:
        yield
    except ConflictError as error:
        if as_json:
            print_json({"conflicts": error.conflicts})
        raise
