"""New terms that may be a concept which the taxonomy already has. Only a curator can tell "glass" from "glasses"."""

from collections.abc import Iterable

from kgstore.induction.wordforms import stems
from kgstore.model import Concept
from kgstore.model.rdf import scope_of


def lookalikes(new: Iterable[Concept], existing: Iterable[Concept]) -> list[tuple[str, str]]:
    """The names of new concepts and of older ones that have the same words as a name, label or true synonym."""
    by_words = {stems(concept.name): concept.name for concept in new}
    found = set()
    for concept in existing if by_words else ():
        synonyms = [text for text in concept.synonyms if scope_of(text.via) == "EXACT"]
        for name in (
            () if concept.deprecated else (concept.name, *(text.value for text in (*concept.labels, *synonyms)))
        ):
            if alike := by_words.get(stems(name)):
                found.add((alike, concept.name))
    return sorted(found)
