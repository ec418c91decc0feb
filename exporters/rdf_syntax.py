"""Triples as Turtle, N-Triples, RDF/XML and JSON-LD, in a fixed order.

pyoxigraph's writers respell what an import kept (xsd:string, the case of language tags), and rdflib's are slow.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import msgspec

from kgstore.errors import InputError
from kgstore.model import rdf

from .markup import NOT_IN_XML
from .rdf_graph import Graph

_HEADERS = {(rdf.TYPE, rdf.term(short)) for short in ("owl:Ontology", "skos:ConceptScheme")}
_PREFIX = re.compile(r"([A-Za-z]([A-Za-z0-9_-]*[A-Za-z0-9_])?)?")
_LOCAL = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]*")
_XML_NAME_AT_END = re.compile(r"[^\W\d][\w.-]*\Z")
_MAX_INLINE_DEPTH = 12


def n_triples(graph: Graph, prefixes: dict[str, str]) -> str:
    return "".join([f"{subject} {p} {o} .\n" for subject, said in _ordered(graph) for p, o in said])


def turtle(graph: Graph, prefixes: dict[str, str]) -> str:
    names = _Names(prefixes)
    mentions = Counter(o for said in graph.values() for _, o in said if o[0] == "_")
    written: set[str] = set()

    def value(o: str, depth: int) -> str:
        if o[0] == "<":
            return names[o]
        if o[0] == '"':
            datatype = o.rindex('"') + 3
            return o[:datatype] + names[o[datatype:]] if o[-1] == ">" else o
        if mentions[o] > 1 or o in written or depth > _MAX_INLINE_DEPTH:
            return o
        written.add(o)
        return f"[ {describe(_sorted(graph.get(o, set())), depth + 1)} ]"

    def describe(said: list[tuple[str, str]], depth: int) -> str:
        parts, last, indent = [], "", "    " * depth
        for p, o in said:
            lead = f" ,\n{indent}    " if p == last else f" ;\n{indent}{'a' if p == rdf.TYPE else names[p]} "
            parts.append(lead + value(o, depth))
            last = p
        return "".join(parts)[3 + len(indent) :]

    blocks = []
    # A blank node that something mentions comes last, by when it has usually been written in place.
    for subject, said in sorted(_ordered(graph), key=lambda item: item[0] in mentions):
        if subject not in written:
            written.add(subject)
            shown = names[subject] if subject[0] == "<" else subject if subject in mentions else "[]"
            blocks.append(f"\n{shown} {describe(said, 1)} .\n")
    return "".join([*(f"@prefix {name}: <{iri}> .\n" for name, iri in names.used()), *blocks])


def json_ld(graph: Graph, prefixes: dict[str, str]) -> str:
    # JSON-LD would read the IRI "a:b" as a short name if "a" were a prefix.
    terms = {node for subject, said in graph.items() for pair in said for node in (subject, *pair) if node[0] == "<"}
    schemes = {node[1:].partition(":")[0] for node in terms}
    names = _Names({name: iri for name, iri in prefixes.items() if name and name not in schemes})

    def name(node: str) -> str:
        return names[node].strip("<>") if node[0] == "<" else node

    def value(o: str) -> Any:
        if o[0] != '"':
            return {"@id": name(o)}
        text, lang, datatype = rdf.parse_literal(o)
        if lang:
            lang, _, direction = lang.partition("--")
            return {"@language": lang, "@value": text} | ({"@direction": direction} if direction else {})
        return {"@type": name(datatype[2:]), "@value": text} if datatype else text

    nodes = []
    for subject, said in _ordered(graph):
        members: dict[str, list[Any]] = {"@id": [name(subject)]}
        for p, o in said:
            if p == rdf.TYPE and o[0] == "<":
                members.setdefault("@type", []).append(name(o))
            else:
                members.setdefault(name(p), []).append(value(o))
        nodes.append({key: values[0] if len(values) == 1 else values for key, values in members.items()})
    document = msgspec.json.encode({"@context": dict(names.used()), "@graph": nodes})
    return msgspec.json.format(document, indent=1).decode() + "\n"


def rdf_xml(graph: Graph, prefixes: dict[str, str]) -> str:
    known = {iri: name for name, iri in sorted(prefixes.items(), reverse=True) if _is_xml_prefix(name)}
    namespaces = {rdf.PREFIXES["rdf"]: "rdf"}
    tags: dict[str, str] = {}
    for predicate in sorted({p for said in graph.values() for p, _ in said}):
        local = _XML_NAME_AT_END.search(predicate[1:-1])
        if not local:
            raise InputError(f"RDF/XML cannot state the predicate {predicate}. Export Turtle or JSON-LD instead.")
        namespace = predicate[1 : local.start() + 1]
        name = namespaces.setdefault(namespace, known.get(namespace, f"_{len(namespaces)}"))
        tags[predicate] = f"{name}:{local[0]}"

    @cache
    def reference(node: str, attribute: str) -> str:
        if node[0] == "_":
            return f'rdf:nodeID="{node[2:]}"'
        return f'rdf:{attribute}="{escape(node[1:-1])}"'

    @cache
    def annotation(rest: str) -> str:
        """The attribute for a literal's `@lang` or `^^<datatype>`."""
        if rest.startswith("@") and "--" in rest:
            raise InputError(f"RDF/XML cannot hold the text direction in {rest}. Export Turtle or JSON-LD.")
        return f' xml:lang="{rest[1:]}"' if rest.startswith("@") else rest and f" {reference(rest[2:], 'datatype')}"

    declarations = "".join(f"\n    xmlns:{name}={quoteattr(iri)}" for iri, name in namespaces.items())
    if rdf.XML_BASE in prefixes:
        declarations += f"\n    xml:base={quoteattr(prefixes[rdf.XML_BASE])}"
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f"<rdf:RDF{declarations}>"]
    for subject, said in _ordered(graph):
        lines.append(f"  <rdf:Description {reference(subject, 'about')}>")
        for p, o in said:
            tag = tags[p]
            if o[0] != '"':
                lines.append(f"    <{tag} {reference(o, 'resource')}/>")
                continue
            text, _, rest = o[1:].rpartition('"')
            if "\\" in text or "&" in text or "<" in text or ">" in text:
                text = escape(rdf.parse_literal(o)[0], {"\r": "&#13;"})
                if NOT_IN_XML.search(text):
                    raise InputError(f"RDF/XML cannot hold the text {o[:80]} of {subject}. Export Turtle or JSON-LD.")
            lines.append(f"    <{tag}{annotation(rest)}>{text}</{tag}>")
        lines.append("  </rdf:Description>")
    return "\n".join([*lines, "</rdf:RDF>\n"])


class _Names(dict[str, str]):
    """Each IRI term, shortened with a prefix where one fits."""

    def __init__(self, prefixes: dict[str, str]) -> None:
        usable = (item for item in sorted(prefixes.items(), reverse=True) if _PREFIX.fullmatch(item[0]))
        self._prefixes = {iri: name for name, iri in usable}
        self._used: dict[str, str] = {}

    def __missing__(self, node: str) -> str:
        end = max(node.rfind("/"), node.rfind("#")) + 1
        namespace, local = node[1:end], node[end:-1]
        name = self._prefixes.get(namespace) if end else None
        if name is None or not _LOCAL.fullmatch(local):
            self[node] = node
        else:
            self[node] = f"{name}:{local}"
            self._used[name] = namespace
        return self[node]

    def used(self) -> list[tuple[str, str]]:
        return sorted(self._used.items())


def _is_xml_prefix(name: str) -> bool:
    return bool(name and _PREFIX.fullmatch(name)) and name != "rdf" and not name.lower().startswith("xml")


def _ordered(graph: Graph) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """The header first, and blank nodes last."""
    for subject in sorted(graph, key=lambda subject: (graph[subject].isdisjoint(_HEADERS), subject)):
        if graph[subject]:
            yield subject, _sorted(graph[subject])


def _sorted(said: set[tuple[str, str]]) -> list[tuple[str, str]]:
    """Types first."""
    pairs = sorted(said)
    start, end = bisect_left(pairs, (rdf.TYPE, "")), bisect_left(pairs, (rdf.TYPE, "~"))
    return pairs[start:end] + pairs[:start] + pairs[end:]
