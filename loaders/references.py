"""Entries that name their parents, by id or by name."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kgstore.errors import AmbiguousError
from kgstore.model.files import ReadOptions, Source
from kgstore.model.names import fold, tidy
from kgstore.wording import some

from .entries import Assembly, Entry

# What databases and people write for "no parent". Each counts only if no entry has it as its id or name.
_NO_NAME = {"null", "n/a", "nan", "\\n", "-", "(none)"}
_NO_ID = _NO_NAME | {"0", "-1", "none", "na", "root"}


def assemble_references(source: Source, entries: Sequence[Entry], options: ReadOptions, *, closed: bool) -> Assembly:
    """In a `closed` file each concept has a row, so a parent without one is missing rather than a root."""
    assembly = Assembly(source, (entry.id for entry in entries))
    assembly.names_are_keys = not closed
    by_name: dict[str, dict[str, None]] = defaultdict(dict)
    unlisted: dict[tuple[str, ...], str] = {}
    ids = []
    for entry in entries:
        name = fold(entry.name)
        identity = (name, *map(fold, entry.parents)) if options.repeated == "distinct" else (name,)
        if not entry.id and identity not in unlisted:
            unlisted[identity] = assembly.mint(entry.name)
        ids.append(entry.id or unlisted[identity])
        by_name[name][ids[-1]] = None
        assembly.add(ids[-1], entry)
    given = {entry.id for entry in entries}
    for child, entry in zip(ids, entries, strict=True):
        for parent in entry.parents:
            # A column with empty cells comes back from a data frame as 1.0, 2.0.
            if (found := parent) in given or (found := parent.removesuffix(".0") or parent) in given:
                assembly.edges.add((child, found))
            elif namesakes := by_name.get(fold(parent)):
                if len(namesakes) > 1:
                    raise source.error(
                        f"the parent {parent!r} could be any of {len(namesakes)} concepts with that name. "
                        "Refer to it by id, in id and parent_id columns.",
                        entry.line,
                    )
                assembly.edges.add((child, next(iter(namesakes))))
            elif fold(parent) in (_NO_ID if closed else _NO_NAME):
                continue
            elif closed:
                assembly.missing.setdefault((child, parent), entry.line)
            else:
                root = assembly.mint(parent)
                assembly.add(root, Entry(entry.line, tidy(parent)))
                by_name[fold(parent)][root] = None
                assembly.edges.add((child, root))
    if options.repeated is None:
        _report_second_parents(assembly, {key for key, count in Counter(ids).items() if count > 1} - given)
    return assembly


def _report_second_parents(assembly: Assembly, without_ids: set[str]) -> None:
    """In a parent,child table the name is the key, so a second row for a child gives it a second parent."""
    counts: dict[str, int] = defaultdict(int)
    for child, _ in assembly.edges:
        counts[child] += child in without_ids
    if names := sorted(repr(assembly.concepts[child].name) for child, count in counts.items() if count > 1):
        if not assembly.names_are_keys:
            raise assembly.source.error(
                f"{some(names)} has no id and several parents. Pass --repeated same if it is one concept, or "
                "--repeated distinct if each row is another.",
                kind=AmbiguousError,
            )
        assembly.messages.append(
            f"Read as one concept with several parents: {some(names)}. "
            "--repeated distinct makes one concept under each parent."
        )
