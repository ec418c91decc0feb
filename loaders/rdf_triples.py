"""What pyoxigraph parses, as terms that are spelled as the file spelled them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyoxigraph as ox

from kgstore.errors import LimitError
from kgstore.model.files import MAX_FILE_BYTES, MAX_STATEMENTS, Source, check_unpacked

Triples = dict[str, dict[tuple[str, str], None]]
"""By predicate, each subject and object once, in the file's order."""

NO_LANGUAGE = "x-untagged"
"""Stands in for xml:lang="", which pyoxigraph refuses."""
# pyoxigraph turns "a"^^xsd:string into "a", which rdflib and others tell apart. It cannot under another namespace.
_XSD, _DISGUISED_XSD = "2001/XMLSchema#", "2001/XMLSchemA#"
# It also lowers the case of language tags such as en-GB.
_CAPITALISED_TAGS = [
    re.compile(start + rb"([a-z0-9-]*+[A-Z][A-Za-z0-9-]*)")
    for start in (rb'"@', rb"'@", rb"""xml:lang\s*=\s*["']""", rb'language"\s*:\s*"')
]
_TAG = re.compile(rb'"@[a-z0-9-]+ \.\n')


def disguised(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(_XSD.encode(), _DISGUISED_XSD.encode())


class Collector:
    """Takes quads in as N-Triples, which pyoxigraph writes several times faster than Python can ask for their terms."""

    def __init__(self, source: Source) -> None:
        self.triples: Triples = defaultdict(dict)
        self.prefixes: dict[str, str] = {}
        self.messages: list[str] = []
        self.check: Callable[[bytes], None] = lambda lines: None
        """Is shown all lines before they are taken."""
        self.terms: dict[str, str] = {}
        """Every node and typed literal, so that each is in memory once."""
        self._source = source
        self._unfinished = bytearray()
        self._bytes = self._statements = 0
        tags = {tag for pattern in _CAPITALISED_TAGS for tag in pattern.findall(source.data)}
        self._spellings = {b'"@%b .\n' % tag.lower(): b'"@%b .\n' % tag for tag in sorted(tags)}

    def add(self, quads: Iterable[Any]) -> None:
        output: Any = self
        ox.serialize(quads, output, ox.RdfFormat.N_TRIPLES)

    def add_prefixes(self, prefixes: Mapping[str, str]) -> None:
        self.prefixes.update((name, iri.replace(_DISGUISED_XSD, _XSD)) for name, iri in prefixes.items())

    def write(self, data: bytes) -> int:
        # A long prefix that is used many times is a decompression bomb too.
        self._bytes += len(data)
        check_unpacked(self._source.name, len(self._source.data), self._bytes, 4 * MAX_FILE_BYTES)
        lines, newline, rest = data.rpartition(b"\n")
        if newline:
            self._take(b"".join((self._unfinished, lines, newline)))
            self._unfinished.clear()
        self._unfinished += rest
        return len(data)

    def flush(self) -> None:
        """pyoxigraph takes this for a file."""

    def _take(self, data: bytes) -> None:
        self.check(data)
        data = data.replace(_DISGUISED_XSD.encode(), _XSD.encode())
        data = data.replace(b'"@%b .\n' % NO_LANGUAGE.encode(), b'" .\n')
        if self._spellings:
            data = _TAG.sub(lambda tag: self._spellings.get(tag[0], tag[0]), data)
        lines = data.decode().split(" .\n")[:-1]
        self._statements += len(lines)
        if self._statements > MAX_STATEMENTS:
            raise self._source.error(f"it has more than {MAX_STATEMENTS:,} statements, the limit.", kind=LimitError)
        triples, shared = self.triples, self.terms.setdefault
        subject = ""
        for line in lines:
            s, p, o = line.split(" ", 2)
            if s != subject:
                subject = shared(s, s)
            triples[p][subject, o if o[0] == '"' and o[-1] != ">" else shared(o, o)] = None
