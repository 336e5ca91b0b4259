"""`doctor`: check the installation."""

from dataclasses import asdict

import click

from agent.base.errors import Failure
from agent.base.home import Home
from agent.cli.output import json_option, print_json, sanitize

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
@click.option("--offline", is_flag=True, help="Do not send the engines a test query.")
@json_option
def command(offline: bool, as_json: bool) -> None:
    """Check settings, ports, model, trust, database and engines, and say how to fix each."""
    from agent.features.setup.doctor import Verdict, examine

    findings = []
    for finding in examine(Home.locate(), with_engines=not offline):
        findings.append(finding)
        if not as_json:
            verdict = click.style(f"{finding.verdict:8}", fg=COLOURS[finding.verdict])
            click.echo(f"{verdict} {finding.check:13} {sanitize(finding.detail)}")
            if finding.fix:
                click.echo(f"{'':22} → {sanitize(finding.fix)}")
    if as_json:
        print_json([asdict(finding) for finding in findings])
    if any(finding.verdict is Verdict.PROBLEM for finding in findings):
        raise SystemExit(Failure.exit_status)
