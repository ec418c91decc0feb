"""Why a concept sits where it does."""

from kgstore.induction.results import Explanation, Placement
from kgstore.model import Concept, Edge, Rejection
from kgstore.store.runs import Runs
from kgstore.store.views import RevisionView


def explain(view: RevisionView, concept: Concept, runs: Runs) -> Explanation:
    records = view.records([concept.id])
    edges = sorted((record for record in records if isinstance(record, Edge)), key=lambda edge: edge.parent)
    rejected = sorted(record.parent for record in records if isinstance(record, Rejection))
    mentioned = {*rejected, *(e.parent for e in edges), *(parent for e in edges for parent, _ in e.alternatives)}
    names = {each.id: each.name for each in view.records({concept.id, *mentioned}) if isinstance(each, Concept)}

    # A curator's move leaves no run on the edge, but the candidates of the last one still tell what was weighed.
    history = [record for _, _, version in view.versions(concept.id) for record in version]
    placed_by = [edge.run for edge in [*history, *edges] if isinstance(edge, Edge) and edge.run]
    run = placed_by[-1] if placed_by else runs.chose_root(view.revision.taxonomy, concept.id)
    candidates = runs.candidates(run, concept.id) if run else []
    return Explanation(
        concept.id,
        concept.name,
        [Placement.of(edge, lambda identifier: names.get(identifier, identifier)) for edge in edges],
        [names.get(parent, parent) for parent in rejected],
        runs.get(run) if run else None,
        sorted(candidates, key=lambda each: (each.layer, each.status != "accepted", -each.score, each.parent)),
    )
