"""`export`: write the profile to a file."""

import gzip
from pathlib import Path

import click

from agent.base.errors import BadUsage, Failure
from agent.base.home import Home
from agent.cli.client import service


@click.command("export")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--csv", "as_csv", is_flag=True, help="Only a table of the pages, for a spreadsheet.")
def command(file: str, as_csv: bool) -> None:
    """Write the whole profile to FILE, or to standard output, for `import` to restore or merge.

    A name that ends in .gz is compressed, and one that ends in .csv implies --csv.
    """
    from agent.base import config
    from agent.features.data import drafts, export
    from profile_store.database import Store

    path = Path(file)
    name = Path(file.lower())
    if path.is_file() and name.suffix not in (".jsonl", ".json", ".gz", ".csv"):
        raise BadUsage(f"{path} exists and does not look like an export; choose another name.")
    home = Home.locate()
    if config.load(home).privacy.never:  # A site may have been added while no service ran.
        service.data.purge_excluded()
    store = Store(home.database)
    chunks = (export.as_csv if as_csv or ".csv" in name.suffixes else export.as_jsonl)(store)
    try:
        is_stream = file == "-" or (path.exists() and not path.is_file())
        target = (
            click.open_file(file, "wb") if is_stream else drafts.replacing(home, path.resolve())
        )
        with target as output:
            if name.suffix == ".gz":
                with gzip.GzipFile("", fileobj=output, mode="wb", compresslevel=3) as packed:
                    packed.writelines(chunks)
            else:
                output.writelines(chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from error
