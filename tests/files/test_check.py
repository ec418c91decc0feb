import json
import random

import networkx as nx
import pytest

FAULTY = """id,name,parent_id,deprecated,replaced_by,synonyms,label@fr,label@fr#2
1,Food,,,,,Aliment,Mets
2,Fruit,1,,,apple,Fruit,
3,Apple,1|2,,,,Pomme,
4,apple,2,,,,Reinette,
5,Alone,,,,,Seul,
6,Old,1,true,7,,,
7,Older,1,true,,,,
8,Kept,6,,,,,
9,Egg,10,,,,Oeuf,
10,Hen,9,,,,Poule,
11,Stray,99,,,,Errant,
"""


def found(report, check):
    return sorted(finding.concepts for finding in report.findings if finding.check == check)


def test_each_fault_is_found(kg, name, file):
    assert "cycle" in kg.import_(file("t.csv", FAULTY), name, lenient=True).messages[-1]
    revision = kg.store.resolve(name).revision
    report = kg.check(name)
    assert [(finding.check, finding.concepts) for finding in report.findings] == [
        ("cycle", ["10", "9"]),
        ("redundant-edge", ["3", "1"]),
        ("orphan", ["5"]),
        ("missing-label", ["99"]),
        ("sibling-clash", ["3", "4"]),
        ("two-labels", ["1"]),
        ("deprecated-parent", ["8", "6"]),
        ("deprecated-replacement", ["6", "7"]),
        ("shared-name", ["3", "4"]),
        ("synonym-clash", ["2", "3"]),
        ("missing-language", ["8", "99"]),
    ]
    assert report.findings[0].message == "Hen -> Egg -> Hen"
    assert kg.store.resolve(name).revision == revision


def test_levels_exit_codes_and_older_revisions(cli, name, file):
    cli("import", file("t.csv", "parent,child\na,b\nb,c\nc,a\n"), "--into", name)
    cli("import", file("t.csv", "parent,child\na,b\nb,c\na,c\n"), "--into", name)
    assert cli("check", name).exit_code == 0
    assert cli("check", name, "--fail-on", "warning").exit_code == 1
    older = cli("check", f"{name}~1", "--json")
    assert (older.exit_code, json.loads(older.stdout)["counts"]) == (1, {"error": 1, "warning": 0, "info": 0})
    assert cli("check", f"{name}-absent").exit_code == 2


@pytest.mark.parametrize("acyclic", [True, False])
def test_cycles_and_redundant_edges_agree_with_networkx(kg, name, file, acyclic):
    chance, graph = random.Random(5), nx.DiGraph()
    for island in range(40):
        for _ in range(chance.randint(2, 12)):
            pair = sorted(chance.sample(range(8), 2)) if acyclic else chance.choices(range(8), k=2)
            graph.add_edge(*(f"n{island}x{node}" for node in pair))
    kg.import_(file("t.csv", "child,parent\n" + "".join(f"{child},{parent}\n" for child, parent in graph.edges)), name)
    report = kg.check(name)
    knots = [knot for knot in nx.strongly_connected_components(graph) if graph.subgraph(knot).number_of_edges()]
    assert found(report, "cycle") == sorted(map(sorted, knots))
    if acyclic:
        assert found(report, "redundant-edge") == sorted(map(list, graph.edges - nx.transitive_reduction(graph).edges))


def test_many_paths_and_a_cycle_hang_nothing(kg, name, file):
    ladder = [f"r{rung}{above},r{(rung + 1) % 40}{below}\n" for rung in range(40) for below in "ab" for above in "ab"]
    kg.import_(file("t.csv", "parent,child\n" + "".join(ladder)), name)
    assert [len(ids) for ids in found(kg.check(name), "cycle")] == [80]
    for format in ("csv", "outline", "json", "svg", "html", "closure", "mermaid", "owl"):
        assert kg.export(name, format=format).edges == 160
