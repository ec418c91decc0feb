"""format-1.jsonl is a backup that kgstore 0.1.0 made. Never regenerate it: every later release must open it whole."""

import gzip
from pathlib import Path

import rdflib
from rdflib.compare import isomorphic

from kgstore.model import Text

HERE = Path(__file__).parent


def test_a_format_1_store_opens_whole(kg, tmp_path):
    (tmp_path / "old.kgbackup").write_bytes(gzip.compress((HERE / "format-1.jsonl").read_bytes()))
    kg.db_restore(tmp_path / "old.kgbackup", replace=True)

    assert [len(revision.parents) for revision in kg.log("format-1")] == [2, 1, 1, 1, 0]
    imported = rdflib.Graph().parse(HERE.parents[1] / "examples" / "instruments.ttl")
    assert isomorphic(kg.to_rdflib("format-1@v1"), imported)
    state = kg.show("format-1")
    drum = state.concepts["steel-drum"]
    assert (drum.labels, drum.links) == ((Text("tambour d’acier", "fr"),), ("https://example.org/steelpan",))
    assert {synonym.value for synonym in drum.synonyms} == {"pan", "steelpan"}
    assert state.concepts["pan"].replaced_by == ("steel-drum",)
    assert (list(state.removals), list(state.rejections)) == (["kazoo"], [("steel-drum", "toy")])
    assert kg.explain("format-1", "steel drum").candidates[0].score == 0.4463
    assert kg.stats("format-1").edges == 10
    assert kg.revert("format-1").diff.summary.concepts_removed == 4
