import json

import pytest

from kgstore.corpus.settings import SponSettings
from kgstore.errors import InputError, NotFoundError

EVIDENCE = """
MATCH (child:Concept {taxonomy: $name})-[:IS_A]->(parent)
OPTIONAL MATCH (:Evidence {taxonomy: $name, child: child.id, parent: parent.id})
  -[:STATED_IN]->(sentence:Sentence)-[:IN_DOCUMENT]->(document:Document)
RETURN child.name AS child, sentence.text AS sentence, document.name AS document
"""


def test_from_a_folder_to_a_deep_taxonomy_with_its_evidence(cli, kg, driver, name, example_documents, edges):
    assert "Added 5 documents" in cli("corpus", "add", name, example_documents).stderr
    assert "instrument" in json.loads(cli("corpus", "terms", name, "--json").stdout)[0]["term"]
    assert cli("corpus", "induce", name, "--into", name).exit_code == 0
    found = edges(name)
    assert found.keys() >= {
        ("bass guitar", "electric guitar"),
        ("electric guitar", "guitar"),
        ("guitar", "string instrument"),
        ("string instrument", "musical instrument"),
        ("saxophone", "woodwind instrument"),
        ("digital audio workstation", "computer program"),
    }
    assert not {"orchestra", "amplifier", "studios"} & {end for ends in found for end in ends}

    rows = driver.execute_query(EVIDENCE, name=name).records
    assert all(row["sentence"] for row in rows)
    assert ("saxophone", "The saxophone is a woodwind instrument.", "instruments.md") in [tuple(row) for row in rows]
    assert '"The saxophone is a woodwind instrument."' in cli("explain", name, "saxophone").stdout
    [listed] = [each for each in json.loads(cli("corpus", "list", "--json").stdout) if each["name"] == name]
    assert (listed["status"], listed["documents"], listed["induced_into"]) == ("induced", 5, name)
    assert "Nothing to change" in cli("corpus", "induce", name, "--into", name).stderr

    assert cli("corpus", "remove", name, "--yes").exit_code == 0
    assert not driver.execute_query("MATCH (n {corpus: $name}) RETURN n", name=name).records
    assert edges(name) == found


@pytest.mark.parametrize("approach", ["all", "patterns"])
def test_curators_decisions_hold_when_documents_are_added(cli, kg, music, edges, write_records, approach):
    kg.corpus_induce(music, into=music, approach=approach)
    for edit in (["remove", "tuba"], ["move", "harp", "--parent", "guitar"], ["rename", "cello", "violoncello"]):
        assert cli("edit", music, *edit).exit_code == 0
    kg.corpus_add(music, write_records(["The banjo is a string instrument."]))
    result = kg.corpus_induce(music, into=music, approach=approach, rebuild=approach == "all")
    found = edges(music)
    assert result.removed == ["tuba"]
    assert ("banjo", "string instrument") in found
    assert [parent for child, parent in found if child == "harp"] == ["guitar"]
    assert not {"tuba", "cello"} & {child for child, _ in found}


def test_the_patterns_own_result_keeps_every_type_of_a_term(cli, kg, music, edges, write_records):
    kg.corpus_add(music, write_records(["The piano is an antique. We play drums such as bongos."]))
    kg.corpus_induce(music, into=music, approach="patterns")
    assert {parent for child, parent in edges(music) if child == "piano"} == {"keyboard instrument", "antique"}
    assert {edge.source for edge in edges(music).values()} == {"pattern", "head"}
    assert "instruments.md" in cli("explain", music, "violin").stdout


def test_a_term_keeps_its_concept_when_its_usual_spelling_changes(kg, music, edges, write_records):
    kg.corpus_induce(music, into=music)
    kg.corpus_add(music, write_records(["She bought a cymbal. He hit the cymbal."]))
    assert kg.corpus(music).terminology().find("cymbals").term == "cymbal"
    kg.corpus_induce(music, into=music)
    assert [child for child, _ in edges(music) if child.startswith("cymbal")] == ["cymbals"]


def test_one_root(kg, music):
    kg.corpus_induce(music, into=music, root="music")
    assert kg.store.resolve(music).snapshot().roots == ["music"]


def test_spon_runs_only_when_asked_for(kg, music, edges):
    kg.corpus_induce(music, into=music)
    assert not any("spon" in edge.source for edge in edges(music).values())
    kg.corpus_induce(music, into=f"{music}-spon", approach="spon", spon=SponSettings(folds=3, threshold=0, top_k=1))
    found = edges(f"{music}-spon")
    assert {edge.source for edge in found.values()} == {"spon"}
    assert {"violin", "amplifier"} <= {child for child, _ in found}
    state = kg.store.resolve(f"{music}-spon").snapshot()
    ranks = sorted(int(dict(state.concepts[kind].properties)["spon_rank"]) for kind in state.children)
    assert ranks == list(range(1, len(ranks) + 1))


def test_clear_errors(kg, name, write_records):
    with pytest.raises(NotFoundError, match="no corpus"):
        kg.corpus_induce(name, into=name)
    kg.corpus_add(name, write_records(["Yes."]))
    with pytest.raises(InputError, match="no is-a pair"):
        kg.corpus_induce(name, into=name)
    with pytest.raises(InputError, match="--link-to"):
        kg.corpus_induce(name, into=name, approach="links")


def test_removing_a_corpus_spares_other_peoples_relationships(kg, driver, music):
    driver.execute_query("MATCH (d:Document {corpus: $name}) CREATE (d)<-[:READ]-(:Reader {of: $name})", name=music)
    with pytest.raises(InputError, match="READ"):
        kg.corpus_remove(music)
    driver.execute_query("MATCH (reader:Reader {of: $name}) DETACH DELETE reader", name=music)
    kg.corpus_remove(music)
    assert music not in [each.name for each in kg.corpus_list()]
