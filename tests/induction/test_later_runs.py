"""Placing new terms, rebuilding and scoring, with curators' decisions in between."""

import json

import pytest

from kgstore import Term
from kgstore.errors import InputError
from kgstore.induction.evidence import Evidence
from kgstore.model import Change, Rejection
from kgstore.model.draft import Draft
from kgstore.store.commits import Commit


@pytest.fixture
def curate(kg, name):
    def apply(edit):
        target = kg.store.target(name)
        draft = Draft(target.base)
        edit(draft)
        kg.store.commit(target, Commit(draft.state.delta(), "Curate"))

    return apply


@pytest.fixture
def induced(kg, name, animals):
    """The animals as a run placed them, with the salmon wrongly under the owl."""
    evidence = [Evidence(child, parent, 1, "test", 30) for child, parent in (animals | {"salmon": "owl"}).items()]
    kg.induce(animals, into=name, roots="animal", evidence=evidence, fast=True)
    return kg.store.resolve(name).snapshot()


def test_only_new_terms_are_placed(kg, name, induced, animals, parents):
    result = kg.induce([*animals, "Snowy Owl", Term("Dog", parents=("fish",))], into=f"{name}@draft")
    assert [(each.name, each.parent) for each in result.placed] == [("Snowy Owl", "owl")]
    assert result.overruled == [("dog", "fish")]
    assert set(induced) < set(kg.store.resolve(f"{name}@draft").snapshot())
    assert "Snowy Owl" not in parents(name)


def test_a_plural_or_synonym_of_a_concept_is_added_and_reported(kg, name, induced, curate):
    curate(lambda draft: draft.add_synonyms("dog", "hound"))
    result = kg.induce(["Owls", "hound", "snowy owl"], into=name, fast=True)
    assert result.added == 3
    assert result.lookalikes == [("Owls", "owl"), ("hound", "dog")]


def test_a_root_inside_the_taxonomy_confines_new_terms(kg, name, induced, parents):
    kg.induce(["snowy owl"], into=name, roots="fish", fast=True)
    assert parents(name)["snowy owl"] == "fish"


def test_a_rebuild_moves_what_no_curator_decided_and_keeps_ids(kg, name, induced, parents):
    kg.induce(into=name, rebuild=True)
    assert parents(name)["salmon"] == "fish"
    assert kg.store.resolve(name).snapshot().concepts == induced.concepts
    assert kg.induce(into=name, rebuild=True).revision is None


def test_decisions_hold_in_a_rebuild(kg, name, induced, animals, curate, parents):
    def edit(draft):
        draft.accept("salmon", "owl")
        draft.move("poodle", "fish")
        draft.rename("toy poodle", "tiny poodle")
        draft.rename("dog", "hound")
        draft.remove("hound")
        draft.state.put(Rejection("barn-owl", "owl"))

    curate(edit)
    result = kg.induce(animals, into=name, roots="animal", rebuild=True, fast=True)
    found = parents(name)
    assert (found["salmon"], found["poodle"]) == ("owl", "fish")
    assert found["barn owl"] != "owl"
    assert found.keys() == animals.keys() - {"dog", "toy poodle"} | {"tiny poodle"}
    assert (result.removed, result.renamed) == (["dog"], [("toy poodle", "tiny poodle")])


def test_a_term_whose_every_parent_is_rejected_becomes_a_root(kg, name, curate):
    kg.induce(["dog"], into=name, roots="animal", fast=True)
    curate(lambda draft: draft.state.put(Rejection("dog", "animal")))
    assert kg.induce(into=name, rebuild=True, fast=True).chosen_roots == ["dog"]


def test_a_merged_concept_takes_no_children_and_does_not_return(kg, name, induced, curate, parents):
    curate(lambda draft: draft.merge("owl", "bird"))
    kg.induce(["owl", "snowy owl", Term("eagle owl", parents=("owl",))], into=name, fast=True)
    assert "owl" not in {*parents(name), *parents(name).values()}
    assert parents(name)["eagle owl"] == "bird"
    assert "owl_2" not in kg.store.resolve(name).snapshot().concepts


def test_an_id_is_never_reused(kg, name, induced):
    gone = {record.key: Change(record, None) for record in induced.records(["salmon"])}
    kg.store.commit(kg.store.target(name), Commit(gone, "Undo"))
    assert kg.induce(["salmon"], into=name, fast=True).ids == {"salmon": "salmon_2"}


def test_a_removed_root_is_refused(kg, name, induced, curate):
    curate(lambda draft: draft.remove("fish"))
    with pytest.raises(InputError, match="was removed"):
        kg.induce(["trout"], into=name, roots="fish")


def test_score_finds_the_wrong_edge_and_moves_nothing(kg, cli, name, animals, driver, parents):
    wrong = animals | {"salmon": "poodle", "trout": "fish", "eagle": "bird"}
    kg.induce([Term(child, parents=(parent,)) for child, parent in wrong.items()], into=name, roots="animal")
    assert kg.score(name, dry_run=True).revision is None
    worst = json.loads(cli("score", name, "--json").stdout)["suspects"][0]
    assert (worst["name"], worst["alternatives"][0]["name"]) == ("salmon", "fish")
    query = "MATCH (:Concept {taxonomy: $name})-[edge:IS_A]->() RETURN edge.score, edge.mlm_score, edge.mlm_rank"
    rows = driver.execute_query(query, name=name).records
    assert [0 <= score <= 1 and 0 < mlm_score <= 1 <= rank for score, mlm_score, rank in rows] == [True] * len(wrong)
    assert kg.score(name).revision is None
    kg.induce(into=name, rebuild=True)
    assert parents(name) == wrong
    assert "fish" in cli("explain", name, "salmon").stdout


def test_explain_keeps_the_candidates_after_a_curator_moves_the_concept(kg, name, induced, curate):
    curate(lambda draft: draft.move("salmon", "fish"))
    explanation = kg.explain(name, "Salmon")
    assert [(each.parent, each.accepted) for each in explanation.parents] == [("fish", True)]
    statuses = {each.parent_name: each.status for each in explanation.candidates}
    assert (statuses["owl"], statuses["fish"]) == ("accepted", "outscored")


def test_new_concepts_take_the_language_of_the_taxonomy(kg, name, tmp_path):
    (tmp_path / "t.csv").write_text("id,name,parent_id,lang\n1,Obst,,de\n2,Apfel,1,de\n")
    kg.import_(tmp_path / "t.csv", into=name)
    kg.induce([Term("Birne", definition="Ein Kernobst")], into=name, fast=True)
    (pear,) = kg.show(name).named(["Birne"])
    assert (pear.lang, pear.definitions[0].lang) == ("de", "de")
