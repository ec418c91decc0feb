"""Revisions in the terminal."""

from kgstore.cli.output import print_json, say
from kgstore.model import Revision
from kgstore.wording import local_time

COLUMNS = ("revision", "time", "author", "message")


def short(revision: Revision) -> str:
    return f"{revision.taxonomy}@{revision.id[:8]}"


def cells(revision: Revision) -> tuple[str, str, str, str]:
    subject = revision.message.partition("\n")[0] + (f"  [run {revision.run}]" if revision.run else "")
    return revision.id[:8], local_time(revision.time), revision.author, subject


def print_new_ref(name: str, revision: Revision, *, as_json: bool) -> None:
    if as_json:
        print_json(revision)
    else:
        say(f"{revision.taxonomy}@{name} is revision {revision.id[:8]}.")
