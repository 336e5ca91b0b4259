"""Runs the benchmarks and prints a Markdown table. Exits with 1 if a floor is missed."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

import click

from tests.benchmarks.harness import SIZES, Bench

HERE = Path(__file__).parent
NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(HERE)])
    if "\ndef run(bench" in (HERE / f"{module.name}.py").read_text()
]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--size", "sizes", multiple=True, type=int, default=SIZES, help="Pages in a profile.")
@click.option("--keep", type=Path, help="Keep the learned profiles in this folder for next time.")
def main(names, sizes, keep):
    missed = False
    print("| Work | Ours | Baseline | Ratio | Floor | Target | |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        (cache := keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        bench = Bench(Path(scratch), cache, sizes)
        for name in names or NAMES:
            for row in importlib.import_module(f"{__package__}.{name}").run(bench):
                missed |= row.floor is not None and not row.meets(row.floor)
                print(f"| {' | '.join(_cells(row))} |", flush=True)
    sys.exit(missed)


def _cells(row):
    compared = row.baseline is not None
    if row.floor is not None and not row.meets(row.floor):
        verdict = "misses the floor"
    elif row.target is not None:
        verdict = "target met" if row.meets(row.target) else "short of the target"
    else:
        verdict = "" if row.floor is None else "floor met"
    return [
        row.work,
        f"{_figure(row.ours)} {row.unit}",
        f"{_figure(row.baseline)} {row.unit}, {row.against}" if compared else row.against,
        _figure(row.figure) if compared else "",
        _figure(row.floor),
        _figure(row.target),
        verdict,
    ]


def _figure(value):
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


main()
