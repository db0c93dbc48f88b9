"""Measures Forebay beside its peers, and prints Markdown tables."""

import argparse
import importlib
import json
import pkgutil
import time
from pathlib import Path

from . import machine, page, report, scenarios
from .lab import Lab

SCENARIOS = [module.name for module in pkgutil.iter_modules(scenarios.__path__)]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("scenario", nargs="*", help=f"{', '.join(SCENARIOS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="fewer and shorter rounds")
    parser.add_argument("--large", action="store_true", help="bulk work at ten times the size too")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.add_argument("--publish", action="store_true", help="write them in docs/figures.md")
    arguments = parser.parse_args()
    if arguments.publish and arguments.quick:
        parser.error("a quick run's figures are too rough to publish")
    for name in arguments.scenario:
        if name not in SCENARIOS:
            parser.error(f"there is no scenario {name!r}; choose from {', '.join(SCENARIOS)}")
    return arguments


def main():
    arguments = parse_arguments()
    started = time.monotonic()
    results = {}
    with Lab(arguments.quick, arguments.large) as lab:
        for name in arguments.scenario or SCENARIOS:
            scenario = importlib.import_module(f"{scenarios.__name__}.{name}")
            rows = list(scenario.run(lab))
            results[name] = [row.as_json() for row in rows]
            heading, table = f"### {scenario.__doc__} (`{name}`)", report.figures(rows)
            print(f"{heading}\n\n{table}\n", flush=True)
            if arguments.publish:
                page.publish(name, heading, table, rows)
        setting = machine.describe() | lab.versions
    if arguments.publish and not arguments.scenario:  # only a whole run has met every peer
        page.publish_setting(report.table(["Part", "Used"], setting.items()))
    setting["Run"] = f"{'quick' if arguments.quick else 'full'}, {time.monotonic() - started:.0f} s"
    print(f"### {page.SETTING}\n\n{report.table(['Part', 'Used'], setting.items())}")
    if arguments.json:
        arguments.json.write_text(json.dumps({"setting": setting, "scenarios": results}, indent=2))


main()
