from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kgstore.cli.options import json_option, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.group("db")
def command() -> None:
    """Manage the server; back up and restore the store.

    \b
    Example:
      kgstore db start
    """


@command.command()
@json_option
@pass_kg
def status(kg: KGStore, as_json: bool) -> None:
    """Say whether the server runs, and where.

    \b
    Example:
      kgstore db status --json
    """
    from kgstore.cli.output import print_fields

    print_fields(kg.db_status(), as_json=as_json)


@command.command()
@json_option
@pass_kg
def start(kg: KGStore, as_json: bool) -> None:
    """Keep the private server up until `db stop`.

    \b
    Example:
      kgstore db start
    """
    from kgstore.cli.output import print_fields, say

    server = kg.db_start()
    print_fields(server, as_json=as_json)
    if not as_json:
        say(
            f"\nIn Neo4j Browser or Desktop, connect to {server.uri} as neo4j; `kgstore db password` prints the "
            f'password.\nIn Python: neo4j.GraphDatabase.driver("{server.uri}", auth=("neo4j", PASSWORD))'
        )


@command.command()
@json_option
@pass_kg
def stop(kg: KGStore, as_json: bool) -> None:
    """Stop the private server.

    \b
    Example:
      kgstore db stop
    """
    from kgstore.cli.output import print_json, say

    stopped = kg.db_stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped." if stopped else "The server was not running.")


@command.command()
@json_option
@pass_kg
def password(kg: KGStore, as_json: bool) -> None:
    """Print the private server's password.

    \b
    Example:
      cypher-shell -a bolt://127.0.0.1:PORT -u neo4j -p "$(kgstore db password)"
    """
    from kgstore.cli.output import print_json, print_lines

    if as_json:
        print_json({"password": kg.db_password()})
    else:
        print_lines([kg.db_password()])


@command.command()
@click.argument("file")
@json_option
@pass_kg
def backup(kg: KGStore, file: str, as_json: bool) -> None:
    """Write the whole store to one file.

    \b
    Example:
      kgstore db backup store.kgbackup
    """
    from kgstore.cli.output import print_fields

    print_fields(kg.db_backup(file), as_json=as_json)


@command.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Overwrite taxonomies and corpora of the same name, history and all.")
@json_option
@pass_kg
def restore(kg: KGStore, file: str, replace: bool, as_json: bool) -> None:
    """Add a backup's contents to this store.

    \b
    Example:
      kgstore db restore store.kgbackup --uri neo4j://db.example.org
    """
    from kgstore.cli.output import print_fields

    print_fields(kg.db_restore(file, replace=replace), as_json=as_json)
