"""Write a blinded sheet of generated reports for a radiologist to grade, or tally a filled one."""

import argparse
import sys
from pathlib import Path

import rich

from rexkg.commands.tables import render_rows
from rexkg.errors import InputError, require_at_least
from rexkg.generation.review import GRADES, tally, write_sheet
from rexkg.generation.studies import read_studies
from rexkg.reports.reading import read_reports


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(required=True)
    write = steps.add_parser("write", help="write sheet.csv for the reviewer, and key.csv to keep from them")
    write.add_argument("reference", type=Path, help="the studies, with their tags and reports")
    write.add_argument("predictions", nargs="+", type=Path)
    write.add_argument("--out", type=Path, required=True)
    write.add_argument("--studies", type=int, default=200)
    write.add_argument("--seed", type=int, default=0)
    write.set_defaults(step=_write)
    count = steps.add_parser("tally", help="the share of each grade")
    count.add_argument("sheet", type=Path)
    count.add_argument("key", type=Path)
    count.set_defaults(step=_tally)
    try:
        (arguments := parser.parse_args()).step(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _write(arguments: argparse.Namespace) -> None:
    require_at_least(1, "--studies", arguments.studies)
    models = {str(path): read_reports(path, "all", generated=True) for path in arguments.predictions}
    count = write_sheet(read_studies(arguments.reference), models, arguments.studies, arguments.seed, arguments.out)
    print(
        f"Wrote {count} items to {arguments.out}. The grades are: {', '.join(GRADES)}. Keep key.csv from the reviewer."
    )


def _tally(arguments: argparse.Namespace) -> None:
    rows = {f"{row['model']}, {row['studies']}": row for row in tally(arguments.sheet, arguments.key)}
    rich.print(render_rows(rows, ["graded", *GRADES, "ungraded"]))
