"""GraphML and Mermaid, for tools that lay a graph out themselves."""

import re
from typing import BinaryIO

from kgstore.model.files import Export

from .details import detail_cells, detail_order
from .losses import DETAILS, dropped
from .markup import as_text
from .walk import walk

_MERMAID_DEFAULT_EDGES = 500


def graphml(export: Export, out: BinaryIO) -> list[str]:
    snapshot = export.snapshot
    details = {key: detail_cells(concept) for key, concept in snapshot.concepts.items()}
    # Gephi and yEd show the attribute "label".
    names = ["name", "label", *detail_order({name for found in details.values() for name in found})]
    keys = {name: f"n{number}" for number, name in enumerate(names)}
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'  <key id="{key}" for="node" attr.name="{as_text(name)}" attr.type="string"/>'
            for name, key in keys.items()
        ),
        '  <key id="relation" for="edge" attr.name="relation" attr.type="string"/>',
        '  <key id="score" for="edge" attr.name="score" attr.type="double"/>',
        f'  <graph id="{as_text(export.taxonomy)}" edgedefault="directed">',
    ]
    for key, concept in sorted(snapshot.concepts.items()):
        values = {"name": concept.name, "label": concept.name, **details[key]}
        data = "".join(f'<data key="{keys[name]}">{as_text(value)}</data>' for name, value in values.items())
        lines.append(f'    <node id="{as_text(key)}">{data}</node>')
    for (child, parent), edge in sorted(snapshot.edges.items()):
        data = f'<data key="relation">{edge.relation}</data>'
        data += "" if edge.score is None else f'<data key="score">{edge.score}</data>'
        lines.append(f'    <edge source="{as_text(child)}" target="{as_text(parent)}">{data}</edge>')
    out.write("\n".join([*lines, "  </graph>", "</graphml>\n"]).encode())
    return dropped(snapshot, ["ids", "scores", "instance-of", *DETAILS])


def mermaid(export: Export, out: BinaryIO) -> list[str]:
    nodes: dict[str, str] = {}
    lines = ["flowchart LR"]
    for concept, ancestors, first in walk(export):
        node = nodes.setdefault(concept.id, f"n{len(nodes)}")
        if first:  # Mermaid reads quotes, backticks and HTML inside a label, but not inside an entity.
            label = re.sub(r"[^\w ,.'/?!-]|_", lambda match: f"#{ord(match[0])};", " ".join(concept.name.split()))
            lines.append(f'  {node}["{label}"]')
        if ancestors:
            lines.append(f"  {nodes[ancestors[-1].id]} --> {node}")
    out.write("".join(f"{line}\n" for line in lines).encode())
    losses = dropped(export.snapshot)
    if len(export.snapshot.edges) > _MERMAID_DEFAULT_EDGES:
        losses.append(f"no edges, but Mermaid draws only {_MERMAID_DEFAULT_EDGES} unless its maxEdges is raised")
    return losses
