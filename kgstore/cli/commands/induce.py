from typing import TYPE_CHECKING, Any

import click

from kgstore.cli.options import into_option, json_option, local_model_options, message_option, pass_kg

if TYPE_CHECKING:
    from kgstore.api import KGStore


@click.command()
@click.argument("terms", required=False)
@into_option
@click.option("--root", "roots", multiple=True, metavar="TERM", help="A root, listed or not; may repeat.")
@click.option("--open-roots", is_flag=True, help="Let a term with no good parent become a root.")
@click.option("--rebuild", is_flag=True, help="Also re-place the induced concepts that no curator has decided.")
@local_model_options
@click.option("--method", type=click.Choice(["auto", "col", "col-zero", "hf"]), help="Default: auto.")
@click.option("--model", metavar="MODEL", help="A chat model. Its key, if it needs one, is in OPENAI_API_KEY.")
@click.option("--base-url", metavar="URL", help="The chat model's OpenAI-compatible endpoint.")
@click.option("--demos", metavar="FILE", help="Demonstrations for col and hf.")
@click.option("--shots", type=int, help="How many demonstrations to show. Default: 5.")
@click.option("--top-k", type=int, help="The filter refuses parents ranked lower; 0: none. Default: 10, for hf 0.")
@click.option("--prompt-tokens", type=int, help="The most that one prompt of auto may hold. Default: 1500.")
@click.option("--max-tokens", type=int, help="Stop, resumably, before spending more than this.")
@click.option("--concurrency", type=int, help="Requests at once. Default: 4.")
@click.option("--timeout", type=float, metavar="SECONDS", help="For each request. Default: 300.")
@click.option("--seed", type=int, help="For the chat model's sampling.")
@click.option("--dry-run", is_flag=True, help="Estimate requests and tokens; send and write nothing.")
@message_option
@json_option
@pass_kg
def command(kg: "KGStore", terms: str | None, into: str, as_json: bool, **options: Any) -> None:
    """Build a taxonomy from a term list, or place new terms in one.

    TERMS is a file with a term on each line, a table with a term column, or - for standard input. It needs no key,
    and a run that was stopped goes on when the command is run again.

    \b
    Example:
      kgstore induce terms.txt --into food --root food
      kgstore induce terms.txt --into food@draft --model llama3.2 --base-url http://localhost:11434/v1
    """
    from kgstore.cli.output import print_json
    from kgstore.cli.placements import print_estimate, print_induced

    result = kg.induce(terms or (), into=into, **{name: value for name, value in options.items() if value is not None})
    if as_json:
        print_json(result)
    elif options["dry_run"]:
        print_estimate(result)
    else:
        print_induced(kg, result, into)
