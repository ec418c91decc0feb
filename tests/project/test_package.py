import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import rdflib

from tests.trees import FOOD, store

ROOT = Path(__file__).parents[2]
SOURCES = {
    "kgstore": "kgstore",
    "cypher": "kgstore/cypher",
    "loaders": "kgstore/loaders",
    "exporters": "kgstore/exporters",
}


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def test_the_wheel_holds_every_file_and_runs_the_main_job_outside_the_checkout(name, tmp_path):
    source, site, work = (tmp_path / folder for folder in ("source", "site", "work"))
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "tests"))
    expected = {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for folder, package in SOURCES.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {file for file in wheel.namelist() if ".dist-info/" not in file} == expected
        wheel.extractall(site)

    work.mkdir()
    (work / "terms.txt").write_text("tree\noak tree\nflower\n")
    outside = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert python("-c", "import kgstore.loaders as m; print(m.__file__)", **outside).startswith(str(site))
    python("-m", "kgstore.cli", "induce", "terms.txt", "--into", name, "--root", "plant", "--fast", **outside)
    graph = rdflib.Graph().parse(data=python("-m", "kgstore.cli", "export", name, **outside), format="turtle")
    assert len(list(graph.subject_objects(rdflib.RDFS.subClassOf))) == 3


def loaded_by(*arguments):
    script = (
        "import json, sys; from kgstore.cli import main; main(standalone_mode=False); print(json.dumps([*sys.modules]))"
    )
    return set(json.loads(python("-c", script, *arguments).splitlines()[-1]))


def test_light_commands_load_no_heavy_library(kg, name):
    store(kg, name, FOOD)
    heavy = {"torch", "transformers", "openai", "gensim", "spacy", "rdflib", "numpy", "rich", "nicegui"}
    assert not loaded_by("log", name) & heavy
    assert not loaded_by("--help") & (heavy | {"neo4j", "msgspec"})


def test_every_query_starts_with_a_comment():
    assert [path.name for path in (ROOT / "cypher").rglob("*.cypher") if not path.read_text().startswith("// ")] == []
