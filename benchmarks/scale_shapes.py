"""The taxonomies of benchmarks.scale, as rows of a table that `kgstore import` reads."""

import csv
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

FAN_OUT = 10
_SECOND_PARENT_SHARE = 0.1
_SYNONYM_SHARE = 0.2


class Row(NamedTuple):
    id: str
    name: str
    parents: list[str]
    synonyms: str = ""
    definition: str = ""


def write(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["id", "name", "parent_id", "synonyms", "definition"])
        table.writerows(row._replace(parents=" | ".join(row.parents)) for row in rows)


def wordnet(folder: Path) -> Iterator[Row]:
    """The noun synsets of data.noun, under their hypernyms and the classes that they are instances of."""
    for line in (folder / "data.noun").read_text(encoding="latin-1").splitlines():
        if line.startswith(" "):  # the licence
            continue
        entry, _, gloss = line.partition(" | ")
        offset, _, _, count, *rest = entry.split()
        words = [word.replace("_", " ") for word in rest[: 2 * int(count, 16) : 2]]
        pointers = rest[2 * len(words) + 1 :]
        parents = [f"n{to}" for kind, to in zip(pointers[::4], pointers[1::4], strict=True) if kind in ("@", "@i")]
        yield Row(f"n{offset}", words[0], parents, " | ".join(words[1:]), gloss.strip())


def polyhierarchy(size: int) -> Iterator[Row]:
    """Ten children to a concept; a tenth have a second parent and a fifth a synonym. Larger ones extend smaller."""
    chance, names = random.Random(0), _names()
    for number in range(size):
        first = (number - 1) // FAN_OUT
        parents = [first] if number else []
        if first > 1 and chance.random() < _SECOND_PARENT_SHARE:
            parents.append(chance.randrange(first // 2, first))
        synonym = next(names) if chance.random() < _SYNONYM_SHARE else ""
        yield Row(f"c{number}", next(names), [f"c{parent}" for parent in parents], synonym)


def chain(depth: int) -> Iterator[Row]:
    return (Row(f"c{n}", name, [f"c{n - 1}"] if n else []) for n, name in zip(range(depth), _names(), strict=False))


def star(children: int) -> Iterator[Row]:
    return (Row(f"c{n}", name, ["c0"] if n else []) for n, name in zip(range(children + 1), _names(), strict=False))


def diamonds(count: int) -> Iterator[Row]:
    """Each diamond's foot is the next one's top, so the last concept has 2**count ways up."""
    for number, name in zip(range(3 * count + 1), _names(), strict=False):
        parents = [number - number % 3] if number % 3 else [number - 2, number - 1] if number else []
        yield Row(f"c{number}", name, [f"c{parent}" for parent in parents])


def _names() -> Iterator[str]:
    """Distinct made-up names of two words."""
    chance, seen = random.Random(1), set[str]()
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
    while True:
        name = " ".join("".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(2))
        if name not in seen:
            seen.add(name)
            yield name
