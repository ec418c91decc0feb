"""Records to triples: what was imported as it was stated, and every edit in the same vocabulary."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from kgstore.errors import InputError
from kgstore.model import Concept, Edge, Text, obo, rdf
from kgstore.model.files import UNLABELLED, Export
from kgstore.model.rdf import Triple

from .rdf_style import imported_style, standard_style

Graph = dict[str, set[tuple[str, str]]]
"""Predicates and objects, by subject."""

term = cache(rdf.term)
_DEFINING = (*rdf.DEFINING, *rdf.DESCRIBING)
_INEXACT = dict(zip(obo.SCOPES[1:], rdf.INEXACT, strict=True))
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(--?[A-Za-z0-9]{1,8})*")


class GraphBuilder:
    def __init__(self, export: Export) -> None:
        self._export = export
        self._snapshot = snapshot = export.snapshot
        base = export.base or rdf.default_base(snapshot, export.taxonomy)
        self._iris = rdf.Iris(snapshot, base, export.absent)
        self._header = f"<{base.rstrip('/#')}>"
        imported = imported_style(export.whole or snapshot)
        self._as_imported = imported is not None and export.vocabulary in (None, imported.vocabulary)
        standard = standard_style(export.vocabulary or "owl", snapshot, self._header)
        self._style = imported if imported and self._as_imported else standard
        self._absent = {self._iris[identifier] for identifier in export.absent}
        self._label_uses: dict[str, list[Triple]] = defaultdict(list)
        self._pending: list[tuple[str, str]] = []
        self._dangling = self._foreign = 0
        self.graph: Graph = defaultdict(set)
        self.dropped: list[str] = []
        self._build()

    def _build(self) -> None:
        for concept in self._snapshot.concepts.values():
            self._add_concept(concept)
        for edge in self._snapshot.edges.values():
            self._add_edge(edge)
        self._add_named_labels()
        for note in self._snapshot.notes.values():
            if note.id.startswith(("<", "_:")) and self._as_imported:
                if note.id not in self._absent:
                    self._pending += ((note.id, value) for value in note.values)
            elif not note.id.startswith("kgstore:"):
                self._foreign += len(note.values)
        # An annotation is last, as it stays only while what it annotates does.
        for subject, statement in sorted(self._pending, key=lambda pair: pair[1].startswith("@annotation")):
            self._add_statement(subject, statement)
        self._drop_dangling()
        if not self._as_imported:
            self._add_header()
        if self._dangling:
            self.dropped.append(f"{self._dangling:,} statements about concepts that are not in the export")
        if self._foreign:
            self.dropped.append(f"{self._foreign:,} statements that only the imported format or vocabulary holds")

    def _add_concept(self, concept: Concept) -> None:
        node, style = self._iris[concept.id], self._style
        said = self.graph[node]
        name_via, imported, covered = "", False, set()
        for statement in concept.statements:
            if statement[0] == "<" and self._as_imported:
                predicate, _, value = statement.partition(" ")
                said.add((predicate, value))
            elif statement.startswith("@name"):
                name_via, imported = statement[6:], self._as_imported
            elif statement.startswith(obo.PREFIX) or not self._as_imported:
                self._foreign += not statement.startswith(("@", f"{obo.PREFIX}@", rdf.TYPE))
            elif statement.startswith(("@blank", "@annotation", "@above", "@below")):
                self._pending.append((node, statement))
            else:
                covered.add(self._add_conditional(concept, node, statement))
        if not imported:
            self._declare(concept, node)
        is_root = concept.id not in self._snapshot.parents
        if is_root and not concept.deprecated and not (imported and "@root" in concept.statements):
            for statement in style.top:
                self._add_conditional(concept, node, statement)
        if (UNLABELLED, concept.name) not in concept.properties:
            self._add_text(node, Text(concept.name, concept.lang, name_via), rdf.NAMING, style.label)
        for text in concept.labels:
            self._add_text(node, text, rdf.NAMING, style.label)
        for text in concept.synonyms:
            self._add_text(node, text, rdf.SYNONYMOUS, style.synonym)
        for text in concept.definitions:
            self._add_text(node, text, _DEFINING, style.definition)
        if concept.deprecated and ("@deprecated", "") not in covered:
            said.add(_pair(style.deprecated))
        for successor in concept.replaced_by:
            if ("@replaced_by", successor) not in covered:
                said.add((style.replaced_by, self._iris[successor]))
        for link in concept.links:
            if ("@links", link) not in covered:
                said.add((style.links, self._iris[link]))
        for key, value in concept.properties:
            if key != UNLABELLED:
                said.add((_property_term(key), rdf.literal(value)))

    def _add_conditional(self, concept: Concept, node: str, statement: str) -> tuple[str, str] | None:
        """Add a statement if the concept still bears it out, and say which of the concept's values it states."""
        condition, _, rest = statement.partition(" ")
        predicate, value = _pair(rest)
        is_root = concept.id not in self._snapshot.parents
        if condition == "@top_of" and is_root:
            self.graph[value].add((predicate, node))
        target = value[1:-1] if condition in ("@replaced_by", "@links") else ""
        holds = {
            "@top": is_root,
            "@deprecated": concept.deprecated,
            "@current": not concept.deprecated,
            "@replaced_by": target in concept.replaced_by,
            "@links": target in concept.links,
        }
        if not holds.get(condition):
            return None
        self.graph[node].add((predicate, value))
        return condition, target

    def _declare(self, concept: Concept, node: str) -> None:
        snapshot, said = self._snapshot, self.graph[node]
        relations = {snapshot.edges[concept.id, parent].relation for parent in snapshot.parents.get(concept.id, ())}
        individual = self._style.vocabulary == "owl" and "instance" in relations
        if individual:
            said.add((rdf.TYPE, term("owl:NamedIndividual")))
        if not individual or "subclass" in relations or concept.id in snapshot.children:
            said.add((rdf.TYPE, term(self._style.type)))
        if self._style.scheme:
            said.add((term("skos:inScheme"), self._style.scheme))

    def _add_edge(self, edge: Edge) -> None:
        child, parent = self._iris[edge.child], self._iris[edge.parent]
        via = [way for way in edge.via if not way.startswith(obo.PREFIX)] if self._as_imported else []
        is_typing = edge.relation == "instance" and self._style.vocabulary == "owl"
        if not via and self._style.vocabulary == "owl" and not is_typing:
            is_typing = self._is_only_an_individual(edge.child)
        for way in via or (("rdf:type",) if is_typing else self._style.edge):
            if way == "skos:narrower":
                self.graph[parent].add((term(way), child))
            else:
                self.graph[child].add((term(way), parent))

    def _is_only_an_individual(self, identifier: str) -> bool:
        statements = self._snapshot.concepts[identifier].statements
        return f"{rdf.TYPE} {term('owl:NamedIndividual')}" in statements and (
            f"{rdf.TYPE} {term('owl:Class')}" not in statements
        )

    def _add_text(self, node: str, text: Text, allowed: Sequence[str], default: str) -> None:
        ways = _ways(text.via, allowed, default, self._as_imported)
        if text.lang and not _is_language(text.lang):
            raise InputError(f"{text.lang!r}, the language of {text.value!r}, is not a language tag such as en-GB.")
        literal = rdf.literal(text.value, text.lang)
        for number, predicate, datatype, label in ways:
            value = literal if text.lang else literal + datatype
            if label is None:
                self.graph[node].add((predicate, value))
            elif label.startswith("<"):
                self._label_uses[label].append((node, predicate, value))
            else:
                self._add_blank_label((node, predicate, value), label, number)

    def _add_blank_label(self, use: Triple, description: str = "", number: int = 0) -> None:
        node, predicate, value = use
        label = _blank(f"{use} {number}")
        self.graph[node].add((predicate, label))
        lines = description[1:-1].split("\n") if description else [f"{rdf.TYPE} {term('skosxl:Label')}"]
        self.graph[label].update([(rdf.LITERAL_FORM, value), *map(_pair, filter(None, lines))])

    def _add_named_labels(self) -> None:
        """A SKOS-XL label follows its text and goes with it. Of a shared one, an edited use gets a label of its own."""
        notes = self._snapshot.notes.values()
        forms = {note.id: value[6:] for note in notes for value in note.values if value.startswith("@form ")}
        self._absent.update(forms.keys() - self._label_uses.keys())
        for label, uses in self._label_uses.items():
            values = {value for _, _, value in uses}
            form = forms[label] if forms.get(label) in values else min(values)
            self.graph[label].add((rdf.LITERAL_FORM, form))
            for use in uses:
                if use[2] == form:
                    self.graph[use[0]].add((use[1], label))
                else:
                    self._add_blank_label(use)

    def _add_statement(self, subject: str, statement: str) -> None:
        if statement[0] == "<":
            self.graph[subject].add(_pair(statement))
        elif statement.startswith(("@above", "@below")):
            condition, predicate, value = statement.split(" ")
            if self._lineage.holds(subject, condition, value):
                self.graph[subject].add((predicate, value))
        elif statement.startswith(("@blank", "@annotation")):
            self._add_blank_group(statement)

    def _add_blank_group(self, statement: str) -> None:
        kind, *lines = statement.split("\n")
        triples = [line.split(" ", 2) for line in lines]
        if kind.startswith("@annotation"):
            s, p, o = (next(o for _, p, o in triples if p == part) for part in rdf.ANNOTATED)
            if (p, o) not in self.graph.get(s, ()) or o in self._absent:
                self._dangling += len(triples)
                return
        if any(s in self._absent or o in self._absent for s, _, o in triples):
            self._dangling += len(triples)
            return
        stem = _blank(statement)
        for s, p, o in triples:
            self.graph[f"{stem}n{s[2:]}" if s[0] == "_" else s].add((p, f"{stem}n{o[2:]}" if o[0] == "_" else o))

    def _drop_dangling(self) -> None:
        """A replacement outside the export is still worth knowing."""
        replacing = {self._style.replaced_by, *map(term, rdf.REPLACING)}
        for said in self.graph.values() if self._absent else ():
            dangling = {(p, o) for p, o in said if o in self._absent and p not in replacing}
            self._dangling += len(dangling)
            said -= dangling

    @cached_property
    def _lineage(self) -> rdf.Lineage:
        return rdf.Lineage((self._iris[child], self._iris[parent]) for child, parent in self._snapshot.edges)

    def _add_header(self) -> None:
        is_skos = self._style.vocabulary == "skos"
        if not is_skos:  # OWL DL wants each annotation property declared.
            used = {predicate for said in self.graph.values() for predicate, _ in said}
            for predicate in used:
                if not predicate.startswith(tuple(f"<{rdf.PREFIXES[name]}" for name in ("rdf", "rdfs", "owl"))):
                    self.graph[predicate].add((rdf.TYPE, term("owl:AnnotationProperty")))
        self.graph[self._header].add((rdf.TYPE, term("skos:ConceptScheme" if is_skos else "owl:Ontology")))
        if is_skos:
            self.graph[self._header].add((term("dcterms:title"), rdf.literal(self._export.taxonomy)))


@lru_cache(maxsize=1024)
def _ways(via: str, allowed: Sequence[str], default: str, as_imported: bool) -> list[tuple[int, str, str, str | None]]:
    """How to state a text: each way's number, predicate, datatype and, in SKOS-XL, label."""
    if allowed is rdf.SYNONYMOUS:  # In any vocabulary, an inexact or hidden synonym is no plain one.
        default = _INEXACT.get(rdf.scope_of(via), rdf.HIDDEN[0] if "hiddenLabel" in via else default)
    stated = [way for way in via.split("\t") if as_imported and rdf.predicate_of(way) in allowed]
    parts = ((*way.split(" ", 2), "", "") for way in stated or default.split("\t"))
    return [
        (number, term(predicate), datatype, label if predicate.startswith("skosxl:") else None)
        for number, (predicate, datatype, label, *_) in enumerate(parts)
    ]


_property_term = lru_cache(maxsize=1024)(rdf.property_term)
_is_language = lru_cache(maxsize=1024)(_LANGUAGE.fullmatch)


def _pair(statement: str) -> tuple[str, str]:
    predicate, _, value = statement.partition(" ")
    return predicate, value


def _blank(content: str) -> str:
    """A label that depends only on what the node says, so that an edit elsewhere does not change it."""
    return f"_:b{hashlib.blake2b(content.encode(), digest_size=8).hexdigest()}"
