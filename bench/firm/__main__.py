"""Measures the correspondent history on a simulated firm. docs/measurements.md has the method."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from import_route import run_import_route
from postfix_route import run_postfix_route
from report import print_report, write_errors
from simulation import Simulation

ROUTES = {"import": run_import_route, "postfix": run_postfix_route}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/firm", description=__doc__)
    parser.add_argument("route", choices=ROUTES, help="start postfix through postfix.sh")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suppliers", type=int, default=110, help="the size of the firm")
    parser.add_argument("--probes", type=int, default=50, help="the number of probes of each kind")
    parser.add_argument(
        "--output",
        type=Path,
        help="a new directory in which to keep the messages, logs and errors.tsv",
    )
    parser.add_argument("--holdout", action="store_true", help="use the wording in phrases/holdout")
    arguments = parser.parse_args()
    if arguments.suppliers < 10 or arguments.probes < 1:
        parser.error("--suppliers must be at least 10, and --probes at least 1")
    if arguments.output and arguments.output.exists():
        parser.error(f"--output {arguments.output} already exists")
    if arguments.route == "postfix" and "RIG_ENTERED" not in os.environ:
        parser.error("the postfix route needs the private mail server; run bench/firm/postfix.sh")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary_directory:
        simulation = Simulation(
            arguments.seed,
            arguments.suppliers,
            arguments.probes,
            arguments.holdout,
            (arguments.output or Path(temporary_directory)).resolve(),
            Path(os.environ.get("BUILD_DIR", "build")).resolve(),
        )
        simulation.write_mails()
        baseline, results = (
            ROUTES[arguments.route](simulation, has_history) for has_history in (False, True)
        )
        print_report(simulation, baseline, results)
        write_errors(simulation, baseline, results)


main()
