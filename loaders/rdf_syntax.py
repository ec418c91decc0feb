"""Turtle, N-Triples, RDF/XML and JSON-LD as triples of terms, spelled as the file spelled them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple

import pyoxigraph as ox

from kgstore.errors import InputError, LimitError
from kgstore.model import rdf
from kgstore.model.files import ReadOptions, Source

from .json_text import parse_json

# pyoxigraph turns "a"^^xsd:string into "a", which rdflib and others tell apart. It cannot under another namespace.
_XSD, _DISGUISED_XSD = "2001/XMLSchema#", "2001/XMLSchemA#"
# pyoxigraph refuses xml:lang="", which means no language.
_NO_LANGUAGE = "x-untagged"

_CAPITALISED_TAGS = [
    re.compile(start + rb"([a-z0-9-]*+[A-Z][A-Za-z0-9-]*)")
    for start in (rb'"@', rb"'@", rb"""xml:lang\s*=\s*["']""", rb'language"\s*:\s*"')
]

_DATE, _TIME, _ZONE = (
    r"-?\d{4,}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])",
    r"\d\d:\d\d:\d\d(\.\d+)?",
    r"(Z|[+-]\d\d:\d\d)?",
)
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
_LEXICAL_FORMS = {
    "boolean": "true|false|0|1",
    "date": _DATE + _ZONE,
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}",
    "decimal": _DECIMAL,
    **dict.fromkeys(("double", "float"), rf"{_DECIMAL}([eE][+-]?\d+)?|[+-]?INF|NaN"),
    **dict.fromkeys(("integer", "int", "long", "nonNegativeInteger", "positiveInteger"), r"[+-]?\d+"),
}


class Parsed(NamedTuple):
    triples: list[rdf.Triple]
    """Each once, in the file's order."""
    prefixes: dict[str, str]
    messages: list[str]


def parse(source: Source, syntax: str, options: ReadOptions) -> Parsed:
    messages: list[str] = []
    read = {"RDF/XML": _read_xml, "JSON-LD": _read_json_ld}.get(syntax, _read_turtle)
    lines, prefixes = read(source, options.base, messages)
    lines = _respelled(source, lines)
    triples: list[Any] = [tuple(line.decode().split(" ", 2)) for line in dict.fromkeys(lines.split(b" .\n")) if line]
    nested_or_typed = [value for _, _, value in triples if value[-1] == ">" and (value[0] == '"' or value[1] == "<")]
    if any(value[0] == "<" for value in nested_or_typed):
        raise source.error("it holds RDF 1.2 triple terms, which kgstore cannot keep. Write them as reification.")
    for value in () if options.lenient else dict.fromkeys(nested_or_typed):
        _check_literal(source, value)
    return Parsed(triples, {name: iri.replace(_DISGUISED_XSD, _XSD) for name, iri in prefixes.items()}, messages)


def _respelled(source: Source, lines: bytes) -> bytes:
    """Undo the disguises, and put back the case of language tags such as en-GB, which pyoxigraph lowers."""
    lines = lines.replace(_DISGUISED_XSD.encode(), _XSD.encode()).replace(b'"@%b .\n' % _NO_LANGUAGE.encode(), b'" .\n')
    spellings = {tag.lower(): tag for pattern in _CAPITALISED_TAGS for tag in pattern.findall(source.data)}
    if not spellings:
        return lines
    return re.sub(rb'(?<="@)[a-z0-9-]+(?= \.\n)', lambda tag: spellings.get(tag[0], tag[0]), lines)


def _disguised(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(_XSD.encode(), _DISGUISED_XSD.encode())


def _n_triples(quads: Any) -> bytes:
    return ox.serialize(quads, format=ox.RdfFormat.N_TRIPLES) or b""


def _read_turtle(source: Source, base: str, messages: list[str]) -> tuple[bytes, dict[str, str]]:
    parser = ox.parse(_disguised(source.data), ox.RdfFormat.TURTLE, base_iri=base)
    try:
        return _n_triples(parser), parser.prefixes
    except SyntaxError as error:
        cause = re.sub(r"^Parser error (at|between) .*?: ", "", error.msg)[:300]
        raise source.error(f"this is not valid Turtle: {cause}. Nothing was imported.", error.lineno) from None


def _read_xml(source: Source, base: str, messages: list[str]) -> tuple[bytes, dict[str, str]]:
    """lxml reads it first: pyoxigraph takes a cut-off document for a whole one, and knows only part of XML."""
    from lxml import etree

    try:
        root = etree.fromstring(source.data, etree.XMLParser(resolve_entities="internal", no_network=True))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT or "mplification" in error.msg:
            problem = "this is past a limit of XML: 256 levels, 10 MB in one text, or the expansion of entities."
            raise source.error(problem, error.lineno, LimitError) from None
        hint = " Entities from other files are never read." if "Entity" in error.msg else " Is the file cut off?"
        raise source.error(f"this is not well-formed XML: {error.msg}.{hint}", error.lineno) from None
    if root.tag == f"{{{rdf.PREFIXES['owl']}}}Ontology" and root.get(f"{{{rdf.PREFIXES['rdf']}}}about") is None:
        raise source.error("this is OWL/XML, which is not RDF. Save the ontology as RDF/XML or Turtle.")
    for element in root.xpath("//*[@xml:lang='']") if re.search(rb"""lang\s*=\s*(""|'')""", source.data) else ():
        element.set("{http://www.w3.org/XML/1998/namespace}lang", _NO_LANGUAGE)
    data = _disguised(etree.tostring(root, encoding="utf-8"))
    try:
        lines = _n_triples(ox.parse(data, ox.RdfFormat.RDF_XML, base_iri=base))
    except SyntaxError as error:
        starts = len(re.findall(rb"<[^/!?]", re.sub(rb"(?s)<!--.*?-->", b"", _read_until_error(data, base))))
        elements = list(root.iter(etree.Element))
        line = elements[min(max(starts, 1), len(elements)) - 1].sourceline
        raise source.error(f"this is not valid RDF/XML: {error.msg[:300]}. Nothing was imported.", line) from None
    prefixes = {name or "": iri for name, iri in root.nsmap.items()}
    return lines, prefixes | ({rdf.XML_BASE: root.base} if root.base and "://" in root.base else {})


def _read_until_error(data: bytes, base: str) -> bytes:
    """pyoxigraph gives no position in XML, so feed it one tag at a time."""

    class TagByTag(BytesIO):
        def read(self, size: int | None = -1) -> bytes:
            to_tag_end = data.find(b">", self.tell()) + 1 - self.tell()
            return super().read(min(size or 1, max(to_tag_end, 1)))

    reader = TagByTag(data)
    with suppress(SyntaxError):
        _n_triples(ox.parse(reader, ox.RdfFormat.RDF_XML, base_iri=base))
    return data[: reader.tell()]


def _read_json_ld(source: Source, base: str, messages: list[str]) -> tuple[bytes, dict[str, str]]:
    parse_json(source)
    # A strict parser drops a statement with a bad IRI or language in silence. Read as N-Triples, it is an error.
    parser = ox.parse(_disguised(source.data), ox.RdfFormat.JSON_LD, base_iri=base, lenient=True)
    graphs = set()

    def triples() -> Iterator[Any]:
        for quad in parser:
            graphs.add(quad.graph_name)
            yield quad.triple

    try:
        lines = _n_triples(triples())
    except SyntaxError as error:
        if "remote context" in error.msg:
            raise source.error(
                "its @context is in another document, and kgstore fetches none. Paste the context into the file."
            ) from None
        raise source.error(f"this is not valid JSON-LD: {error.msg[:300]}.", error.lineno) from None
    try:
        _n_triples(ox.parse(lines, ox.RdfFormat.N_TRIPLES))
    except SyntaxError as error:
        statement = lines.split(b"\n")[(error.lineno or 1) - 1].decode()
        raise _bad_statement(source, statement, (error.offset or 1) - 1) from None
    if len(graphs - {ox.DefaultGraph()}):
        messages.append("Read the statements of its named graphs as one graph.")
    return lines, parser.prefixes


def _bad_statement(source: Source, statement: str, column: int) -> InputError:
    terms = list(re.finditer(r'<([^>]*)>|(?<=")@(.*) \.$', statement))
    found = next((match for match in terms if match.end() > column), None)
    value = (found[1] or found[2] or "") if found else statement
    line = _line_of(source, re.escape(re.split("[/#]", value)[-1] or value) + '"')
    return source.error(f"{value[:200]!r} is not a valid IRI or language tag. Nothing was imported.", line)


def _check_literal(source: Source, literal: str) -> None:
    value, _, datatype = rdf.parse_literal(literal)
    kind = datatype.removeprefix(f"^^<{rdf.PREFIXES['xsd']}")[:-1]
    if kind in _LEXICAL_FORMS and not re.fullmatch(_LEXICAL_FORMS[kind], value.strip()):
        quoted = rf"""["'>]{re.escape(value)}["'<]"""
        line = _line_of(source, rf"{quoted}.{{,80}}{kind}|{kind}.{{,80}}{quoted}") or _line_of(source, quoted)
        raise source.error(
            f"the literal {value[:80]!r} is not an xsd:{kind}. Nothing was imported. "
            "Correct it, or pass --lenient to keep it as it is.",
            line,
        )


def _line_of(source: Source, pattern: str) -> int | None:
    found = re.search(pattern.encode(), source.data)
    return source.data.count(b"\n", 0, found.start()) + 1 if found else None
