"""The docs' examples run, and say what the product does."""

import re
import shlex
from pathlib import Path

import click
import pytest

import kgstore
from kgstore.cli import main
from kgstore.model import Edge, Snapshot
from tests.trees import FOOD, store, tree

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def page(name):
    return PAGES[ROOT / "docs" / name]


def commands(group=main, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, "" if name == "edit" else f"{name} ")


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_is_documented_and_has_an_example(name, command):
    assert re.search(rf"(`|kgstore ){name}\b", "".join(PAGES.values()))
    assert "kgstore " in f"{command.help} {command.epilog}"


def test_every_method_is_listed():
    methods = [name for name in vars(kgstore.KGStore) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}`" not in page("python.md")] == []


def test_links_lead_somewhere():
    links = [(path, link) for path, text in PAGES.items() for link in re.findall(r"]\((?!https?:)([^)#]+)", text)]
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize("title", ["history.md", "cypher.md", "web.md"])
def test_the_commands_on_a_page_run_in_order(kg, name, cli, title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(kg, name, FOOD)
    lines = re.findall(r"^\$ kgstore (.*)", page(title), re.MULTILINE)
    assert lines
    for line in lines:
        result = cli(*shlex.split(re.sub(r"\bfood\b", name, line)))
        assert result.exit_code == 0, (line, result.stderr)


def test_the_python_example_runs(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1].replace("animals", name), {})
    assert capsys.readouterr().out == "added fish\nadded trout\nsynonyms cat\n"
    assert "trout" in (tmp_path / f"{name}.ttl").read_text()


def test_the_cookbook(kg, name):
    store(kg, name, Snapshot([*tree(f"{FOOD} tomato<fruit"), Edge("lime", "citrus", score=0.2)]))
    with kg.edit(name) as draft:
        draft.move("citrus", "food")
    kg.revert(name, message="Undo")
    recipes = dict(re.findall(r"### (.+?)\n.*?```cypher\n(.*?)```", page("cypher.md"), re.DOTALL))
    parameters = {"taxonomy": name, "name": "citrus", "other": "tomato"}
    answers = {title: [tuple(row.values()) for row in kg.query(text, parameters)] for title, text in recipes.items()}
    assert answers == {
        "Ancestors": [("food",), ("fruit",)],
        "Descendants": [("lemon",), ("lime",)],
        "Siblings": [("apple",), ("tomato",)],
        "Lowest common ancestor": [("fruit",)],
        "Depth": [(2,)],
        "Wu-Palmer similarity": [(pytest.approx(2 / 3),)],
        "Low-scoring edges": [("lime", "citrus", 0.2)],
        "A concept's history": [
            ("Start", "concept", "citrus", False),
            ("Start", "edge", "fruit", False),
            ("Move citrus under food", "edge", "food", False),
            ("Move citrus under food", "edge", "fruit", True),
            ("Undo", "edge", "food", True),
            ("Undo", "edge", "fruit", False),
        ],
    }
