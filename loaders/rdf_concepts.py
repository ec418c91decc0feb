"""Triples to records. Every triple ends up in exactly one of them, so that an export gives the graph back."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from kgstore.model import Concept, Edge, Note, Record, Snapshot, Text, rdf
from kgstore.model.files import EVERYTHING, UNLABELLED, Loaded, Source, Vocabulary
from kgstore.model.rdf import Triple, term

from . import blank_nodes
from .rdf_syntax import Parsed

_UPWARD = {term(short): short for short in ("skos:broader", "rdfs:subClassOf")}
_NARROWER, _SUBCLASS = term("skos:narrower"), term("rdfs:subClassOf")
_CLASS_TYPES = {term("owl:Class"), term("rdfs:Class"), term("owl:DeprecatedClass")}
_SKOS_CONCEPT, _INDIVIDUAL, _THING = term("skos:Concept"), term("owl:NamedIndividual"), term("owl:Thing")
_TOP_OF, _HAS_TOP = term("skos:topConceptOf"), term("skos:hasTopConcept")
_TRANSITIVE = {term("skos:broaderTransitive"): "@above", term("skos:narrowerTransitive"): "@below"}
_REPLACING, _LINKING = set(map(term, rdf.REPLACING)), set(map(term, rdf.LINKING))
_TEXTUAL = {
    term(short): (field, short)
    for field, shorts in {
        "labels": rdf.NAMING,
        "synonyms": rdf.SYNONYMOUS,
        "definitions": rdf.DEFINING,
        "descriptions": rdf.DESCRIBING,
    }.items()
    for short in shorts
}
_XL = {predicate for predicate, (_, short) in _TEXTUAL.items() if short.startswith("skosxl:")}
_PROPERTY = f"<{rdf.PREFIXES['property']}"

Ways = dict[tuple[str, str], list[str]]
"""How each value and language is stated."""


def read_concepts(source: Source, parsed: Parsed, syntax: str, wanted: Vocabulary | None, lang: str | None) -> Loaded:
    members = _members(parsed.triples)
    vocabulary = wanted or ("skos" if len(members["skos"]) >= len(members["owl"] - members["schema"]) else "owl")
    concepts = members[vocabulary]
    if not concepts:
        raise source.error(
            f"its {len(parsed.triples):,} RDF statements hold no concepts: no skos:Concept, owl:Class or rdfs:Class "
            "with an IRI, and no skos:broader, skos:narrower or rdfs:subClassOf."
        )
    reader = _Reader(parsed.triples, concepts, lang)
    records = reader.records()
    if parsed.prefixes:
        records.append(Note(rdf.PREFIX_NOTE, tuple(sorted(f"{name} {iri}" for name, iri in parsed.prefixes.items()))))
    other = "owl" if vocabulary == "skos" else "skos"
    messages = parsed.messages
    if not wanted and (left := members[other] - concepts - members["schema"]):
        messages.append(f"Kept {len(left):,} {other.upper()} concepts as statements only; --format {other} reads them.")
    if members["blank"]:
        messages.append(f"Kept {len(members['blank']):,} SKOS concepts that have no IRI as statements only.")
    layout = f"{vocabulary.upper()} in {syntax} ({len(parsed.triples):,} statements)"
    return Loaded(snapshot=Snapshot(records), layout=layout, carries=EVERYTHING, exporter=vocabulary, messages=messages)


def _members(triples: list[Triple]) -> dict[str, set[str]]:
    """The concepts that the file has as SKOS and as OWL, and the classes that only type its SKOS concepts."""
    skos: set[str] = set()
    classes: set[str] = set()
    types = []
    for s, p, o in triples:
        if p == rdf.TYPE:
            types.append((s, o))
        elif p == _SUBCLASS:
            classes.update((s,) if o == _THING else (s, o))
        elif p in _UPWARD or p == _NARROWER:
            skos.update((s, o))
    skos.update(s for s, o in types if o == _SKOS_CONCEPT)
    classes.update(s for s, o in types if o in _CLASS_TYPES)
    individuals = {s for s, o in types if o == _INDIVIDUAL}
    classes.update([s for s, o in types if s in individuals and o in classes and o[0] == "<"])
    return {
        "skos": {node for node in skos if node[0] == "<"},
        "owl": {node for node in classes if node[0] == "<"},
        "schema": {o for s, o in types if s in skos} | {node for node in classes if rdf.PREFIXES["skos"] in node},
        "blank": {node for node in skos if node[0] == "_"},
    }


class _Reader:
    def __init__(self, triples: list[Triple], concepts: set[str], lang: str | None) -> None:
        self._triples = triples
        self._concepts = concepts
        self._lang = (lang or "en").lower()
        self._said: dict[str, list[tuple[str, str]]] = defaultdict(list)
        """By subject, the predicates and objects that are not yet in a record."""
        self._kept: dict[str, list[str]] = defaultdict(list)
        """By subject, the finished statements."""
        self._edges: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._forms: dict[str, str] = {}
        """The literal of each SKOS-XL label."""
        self._blank_labels: dict[str, str] = {}
        self._flags = {p for p in {p for _, p, _ in triples} if p.endswith(("#deprecated>", "/deprecated>"))}

    def records(self) -> list[Record]:
        self._sort_triples()
        children = {child for child, _ in self._edges}
        records: list[Record] = [self._concept(node, node not in children) for node in self._concepts]
        for (child, parent), via in self._edges.items():
            relation: Any = "instance" if via == ["rdf:type"] else "subclass"
            records.append(Edge(child[1:-1], parent[1:-1], relation=relation, via=tuple(sorted(via))))
        for subject in (self._said.keys() | self._kept.keys()) - self._concepts:
            values = [f"{p} {o}" for p, o in self._said.get(subject, ())] + self._kept.get(subject, [])
            if values:
                records.append(Note(subject, tuple(sorted(values))))
        return records

    def _sort_triples(self) -> None:
        concepts, blank, tops, instances = self._concepts, [], [], []
        for triple in self._triples:
            s, p, o = triple
            if s[0] == "_" or o[0] == "_":
                blank.append(triple)
            elif o not in concepts:
                self._said[s].append((p, o))
            elif s in concepts and p in _UPWARD:
                self._edges[s, o].append(_UPWARD[p])
            elif s in concepts and p == _NARROWER:
                self._edges[o, s].append("skos:narrower")
            elif p == _HAS_TOP:
                tops.append(triple)
            elif s in concepts and p == rdf.TYPE:
                instances.append(triple)
            else:
                self._said[s].append((p, o))
        for s, p, o in instances:
            if (p, _INDIVIDUAL) in self._said[s]:
                self._edges[s, o].append("rdf:type")
            else:
                self._said[s].append((p, o))
        children = {child for child, _ in self._edges}
        for s, p, o in tops:
            if o in children:
                self._said[s].append((p, o))
            else:
                self._kept[o].append(f"@top_of {p} {s}")
        self._take_named_labels()
        self._take_blank_groups(blank)

    def _take_named_labels(self) -> None:
        labels = {o for node in self._concepts for p, o in self._said.get(node, ()) if p in _XL} - self._concepts
        for label in labels:
            forms = [o for p, o in self._said.get(label, ()) if p == rdf.LITERAL_FORM]
            if len(forms) == 1 and _is_text(forms[0]):
                self._forms[label] = forms[0]
                self._said[label].remove((rdf.LITERAL_FORM, forms[0]))
                self._kept[label].append(f"@form {forms[0]}")

    def _take_blank_groups(self, triples: list[Triple]) -> None:
        stated = set(self._triples) if triples else set()
        copies: Counter[str] = Counter()
        for group in blank_nodes.groups(triples):
            if self._take_blank_label(group):
                continue
            text = blank_nodes.canonical(group)
            annotated = [[o for _, p, o in group if p == part] for part in rdf.ANNOTATED]
            annotates = all(len(part) == 1 for part in annotated) and tuple(part[0] for part in annotated) in stated
            kind = "@annotation" if annotates and not any(part[0][0] == "_" for part in annotated) else "@blank"
            owners = {node for node in [*(s for s, _, _ in group), *annotated[0]] if node[0] == "<"}
            owner = owners.pop() if len(owners) == 1 else f"_:{blank_nodes.digest(text)}"
            copies[text] += 1
            self._kept[owner].append(f"{kind} {copies[text]}\n{text}")

    def _take_blank_label(self, group: list[Triple]) -> bool:
        """Whether the group is one SKOS-XL label of one concept, and so becomes a text."""
        uses = [triple for triple in group if triple[2][0] == "_"]
        forms = [o for _, p, o in group if p == rdf.LITERAL_FORM]
        if len(uses) != 1 or len(forms) != 1 or not _is_text(forms[0]):
            return False
        owner, predicate, label = uses[0]
        if owner not in self._concepts or predicate not in _XL:
            return False
        rest = sorted(f"{p} {o}" for s, p, o in group if s == label and p != rdf.LITERAL_FORM)
        self._forms[label] = forms[0]
        self._blank_labels[label] = "[" + "\n".join(rest) + "]"
        self._said[owner].append((predicate, label))
        return True

    def _concept(self, node: str, is_root: bool) -> Concept:
        statements = self._kept.get(node, []) + ["@root"] * is_root
        texts: dict[str, Ways] = defaultdict(lambda: defaultdict(list))
        sets: dict[str, set[Any]] = defaultdict(set)
        said = self._said.get(node, ())
        flags = [(p, o) for p, o in said if p in self._flags and o[0] == '"']
        deprecated = any(o.lower().startswith(('"true"', '"1"')) for _, o in flags)
        for p, o in said:
            if p in _TEXTUAL and self._take_text(texts, p, o):
                continue
            condition = ""
            if flags and (p, o) in flags:
                condition = "@deprecated " if deprecated else "@current "
            elif p == _TOP_OF and is_root:
                condition = "@top "
            elif o[0] == "<" and (p in _REPLACING or p in _LINKING):
                field = "replaced_by" if p in _REPLACING else "links"
                sets[field].add(o[1:-1])
                condition = f"@{field} "
            elif p in _TRANSITIVE and self._lineage.holds(node, _TRANSITIVE[p], o):
                condition = f"{_TRANSITIVE[p]} "
            elif p.startswith(_PROPERTY) and o[-1] == '"' and (name := rdf.property_name(p)) not in (None, UNLABELLED):
                sets["properties"].add((name, rdf.parse_literal(o)[0]))
                continue
            statements.append(f"{condition}{p} {o}")
        statements += _demote(texts)
        labels = texts["labels"]
        if labels:
            name, lang = self._choose_name(labels)
            statements.append("@name " + "\t".join(sorted(labels.pop((name, lang)))))
        else:
            name, lang = unquote(re.split(r"[/#:]", node[1:-1].rstrip("/#"))[-1]).strip() or node[1:-1], ""
            statements.append("@name")
            sets["properties"].add((UNLABELLED, name))
        for field, ways in texts.items():
            sets[field] = {Text(value, tag, "\t".join(sorted(via))) for (value, tag), via in ways.items()}
        fields: dict[str, Any] = {field: tuple(sorted(values)) for field, values in sets.items() if values}
        return Concept(node[1:-1], name, lang, deprecated=deprecated, statements=tuple(sorted(statements)), **fields)

    def _take_text(self, texts: dict[str, Ways], predicate: str, value: str) -> bool:
        field, way = _TEXTUAL[predicate]
        label = ""
        if predicate in _XL:
            label, value = self._blank_labels.get(value, value), self._forms.get(value, "<>")
        text, lang, datatype = rdf.parse_literal(value) if value[0] == '"' else ("", "", "")
        if not text or text.isspace():
            return False
        texts[field][text, lang].append(f"{way} {datatype} {label}" if label else f"{way} {datatype}".rstrip())
        return True

    def _choose_name(self, labels: Ways) -> tuple[str, str]:
        wanted = self._lang
        if exact := [label for label in labels if label[1] == wanted]:
            return min(exact)

        def preference(label: tuple[str, str]) -> tuple[Any, ...]:
            tag = label[1].lower()
            return tag != wanted, tag.split("-")[0] != wanted, tag != "", tag != "en", -self._languages[label[1]], label

        return min(labels, key=preference) if len(labels) > 1 else next(iter(labels))

    @cached_property
    def _languages(self) -> Counter[str]:
        naming = {rdf.LITERAL_FORM, *map(term, rdf.NAMING)}
        return Counter(o.rpartition('"')[2][1:] for _, p, o in self._triples if p in naming and o[0] == '"')

    @cached_property
    def _lineage(self) -> rdf.Lineage:
        return rdf.Lineage(self._edges)


def _is_text(value: str) -> bool:
    return value[0] == '"' and bool(rdf.parse_literal(value)[0].strip())


def _demote(texts: dict[str, Ways]) -> list[str]:
    """Take out, as plain statements, comments beside a definition and an rdfs:label beside a preferred label."""
    descriptions = texts.pop("descriptions", {})
    if "definitions" in texts:
        demoted = descriptions
    else:
        texts["definitions"], demoted = descriptions, {}
    labels = texts["labels"]
    plain = [label for label, ways in labels.items() if all(way.startswith("rdfs:") for way in ways)]
    preferred = {lang for _, lang in labels.keys() - plain} if plain else ()
    pairs = [*demoted.items(), *((label, labels.pop(label)) for label in plain if label[1] in preferred)]
    return [
        f"{term(rdf.predicate_of(way))} {rdf.literal(*text)}{way.partition(' ')[2]}"
        for text, ways in pairs
        for way in ways
    ]
