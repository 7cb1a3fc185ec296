"""`hsent cache`."""

import click

from hsent_core import cache_upkeep
from hsent_core.cache import cache_dir

from .common import examples, print_json, print_table, printable
from .options import json_option


@click.command(epilog=examples("hsent cache\nhsent cache --clear"))
@click.option("--clear", is_flag=True, help="Empty it. Later runs fetch and compute again what they need.")
@json_option
def cache(clear: bool, as_json: bool) -> None:
    """Show or clear the cache of both tools. HSENT_HOME moves it, and HSENT_CACHE_GB limits it."""
    limit, sizes = cache_upkeep.size_limit(), cache_upkeep.sizes()
    if clear:
        cache_upkeep.clear()
        click.echo(f"Removed {sum(sizes.values()) / 1e6:,.1f} MB", err=True)
        sizes = cache_upkeep.sizes()
    if as_json:
        print_json({"folder": str(cache_dir()), "bytes": sizes, "limit": limit})
    elif not clear:
        rows = [(kind, f"{size / 1e6:,.1f}", cache_upkeep.KINDS[kind]) for kind, size in sizes.items()]
        print_table(["Folder", "MB", "Holds"], rows, printable(cache_dir()))
        click.echo(f"Vectors and mentions are evicted past {limit / 1e9:g} GB.")
