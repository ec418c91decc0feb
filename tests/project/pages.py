"""Reading the examples out of the docs."""

import re
from pathlib import Path

import click

from kgstore.cli import main

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def page(name):
    return next(text for path, text in PAGES.items() if path.name == name)


def blocks(text):
    """Each fenced block's language and code."""
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def steps(language, code):
    """A block's shell commands, each with the lines of output that the page shows."""
    if language == "sh":
        return [(line, []) for line in code.replace("\\\n", "").splitlines()]
    if language == "console":
        parts = [part.splitlines() for part in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]]
        return [(lines[0], lines[1:]) for lines in parts]
    return []


def commands(group=main, path=()):
    """Every command and subcommand, with the words that name it."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
