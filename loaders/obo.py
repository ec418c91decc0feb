"""OBO flat files. Terms become concepts; every other clause and stanza is kept for export."""

import io
import re
from collections import defaultdict
from typing import Any

from kgstore.model import Concept, Edge, Note, Record, Snapshot, Text, obo, rdf
from kgstore.model.files import EVERYTHING, UNLABELLED, Loaded, Loader, ReadOptions, Source

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)" ?(.*)')


def confidence(source: Source) -> int:
    return 90 if re.search(r"\Aformat-version:|^\[(Term|Typedef)\]\s*\nid:", source.head, re.M) else 0


def load(source: Source, options: ReadOptions) -> Loaded:
    document = _parse(source)
    header = sorted({obo.PREFIX + str(clause).strip() for clause in document.header})
    terms: dict[str, list[tuple[Any, str]]] = defaultdict(list)
    others: dict[str, set[str]] = defaultdict(set)
    for frame in document:
        # Only a frame's text has the {qualifiers} of its clauses.
        kind, identity, *lines = str(frame).strip().split("\n")
        if kind == "[Term]":
            terms[obo.unescape(str(frame.id))] += zip(frame, lines, strict=True)
        else:
            others[f"{obo.STANZA_NOTE}{kind} {frame.id}"].update(obo.PREFIX + line for line in (identity, *lines))
    records: list[Record] = [Note(obo.HEADER_NOTE, tuple(header))]
    records += (Note(key, tuple(sorted(values))) for key, values in others.items())
    imports = any(line.startswith(f"{obo.PREFIX}import:") for line in header)
    missing = {}
    for identifier, clauses in terms.items():
        concept, edges = _term(identifier, clauses)
        records.append(concept)
        for edge in edges:
            if edge.parent in terms:
                records.append(edge)
            elif imports:  # The parent is in a file that is never fetched.
                records += [edge, _term(edge.parent, [], declared=False)[0]]
            else:
                missing[identifier, edge.parent] = 0 if missing else _line_of(source, f"is_a: {edge.parent}")
    messages = ["Did not follow its import: lines."] if imports else []
    return Loaded(
        snapshot=Snapshot(records),
        layout="OBO",
        carries=EVERYTHING - {"lang", "labels"},
        exporter="obo",
        missing=missing,
        messages=messages,
    )


def _parse(source: Source) -> Any:
    import fastobo

    text = "\n".join(source.lines).rstrip() + "\n"
    try:
        return fastobo.load(io.BytesIO(text.encode()), threads=1)
    except SyntaxError as error:
        shown = (error.text or "").strip()[:80]
        raise source.error(f"this is not valid OBO ({error.msg}): {shown}", error.lineno) from None
    except (ValueError, OSError) as error:
        raise source.error(f"this is not valid OBO ({error}).") from None


def _line_of(source: Source, text: str) -> int:
    return next((number for number, line in enumerate(source.lines, 1) if line.startswith(text)), 0)


def _term(identifier: str, clauses: list[tuple[Any, str]], *, declared: bool = True) -> tuple[Concept, list[Edge]]:
    name, deprecated = "", False
    sets: dict[str, set[Any]] = defaultdict(set)
    edges: dict[str, set[str]] = defaultdict(set)
    for clause, line in clauses:
        tag, stated = clause.raw_tag(), str(clause)
        # What follows "!" is a comment, usually a copy of a name that would go stale.
        qualifiers = match[0] if (match := re.match(r' \{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}', line[len(stated) :])) else ""
        if tag == "name" and not name and clause.name.strip():
            name = clause.name.strip()
            if qualifiers:
                sets["statements"].add(f"{obo.PREFIX}@name{qualifiers}")
        elif tag in ("def", "synonym") and (quoted := _QUOTED.fullmatch(stated.partition(": ")[2])):
            text = Text(obo.unescape(quoted[1]), via=obo.PREFIX + quoted[2] + qualifiers)
            sets["definitions" if tag == "def" else "synonyms"].add(text)
        elif tag == "is_a":
            edges[obo.unescape(str(clause.term))].update([obo.PREFIX + qualifiers.strip()] if qualifiers else [])
        elif tag == "is_obsolete":
            deprecated = clause.obsolete
        elif tag == "replaced_by":
            sets["replaced_by"].add(obo.unescape(str(clause.term)))
        elif tag == "property_value" and not qualifiers and (modelled := _property(clause.property_value)):
            sets[modelled[0]].add(modelled[1])
        else:
            sets["statements"].add(obo.PREFIX + stated + qualifiers)
    if not name:
        sets["properties"].add((UNLABELLED, identifier))
    if not declared:
        sets["statements"].add(f"{obo.PREFIX}@imported")
    fields: dict[str, Any] = {field: tuple(sorted(values)) for field, values in sets.items()}
    concept = Concept(identifier, name or identifier, deprecated=deprecated, **fields)
    return concept, [Edge(identifier, parent, via=tuple(sorted(via))) for parent, via in edges.items()]


def _property(pair: Any) -> tuple[str, Any] | None:
    """The field and value of a link or property, as an export writes them."""
    predicate = f"<{obo.unescape(str(pair.relation))}>"
    if not isinstance(pair.value, str):
        return ("links", obo.unescape(str(pair.value))) if predicate == rdf.term("skos:exactMatch") else None
    name = rdf.property_name(predicate)
    return ("properties", (name, pair.value)) if name else None


loader = Loader(confidence, load)
