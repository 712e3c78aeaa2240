"""report.html: one file, which loads nothing and runs no script but its own."""

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rexkg import ASSETS
from rexkg.analysis import columns
from rexkg.analysis.figures import in_groups
from rexkg.analysis.gaps import LARGEST
from rexkg.files import read_text
from rexkg.schema import NODE_TYPES

FOLDER = ASSETS / "page"


def render_page(
    scores: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    drawings: Mapping[str, bytes],
    explorer: Mapping[str, Any],
    examples: Mapping[tuple[str, str], str],
    withheld_gaps: Mapping[str, int],
) -> str:
    def rows(table: str, count: int, **equal: str) -> list[Any]:
        chosen = tables[table].loc[(tables[table][list(equal)] == list(equal.values())).all(axis=1)].head(count)
        return records(chosen)

    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = columns.shown
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = read_text(FOLDER / "explorer.js").replace("\r\n", "\n")  # as a browser reads it, for the hash
    candidates, label = in_groups(scores), explorer["graphs"][0]["name"]
    of_reference = {key: scores["reference"][key] for key in ("distinct_share", "prior_share")}
    return environment.get_template("report.html.jinja").render(
        scores=scores,
        candidates=candidates,
        rows=rows,
        figures={name: _base64(drawing) for name, drawing in drawings.items()},
        explorer=explorer,
        examples=examples,
        withheld_gaps=withheld_gaps,
        label=label,
        with_reference={**candidates, **({label: of_reference} if any(of_reference.values()) else {})},
        at_size={row["corpus"]: row for row in rows("baseline", len(candidates) + 1)},
        columns=columns,
        types=NODE_TYPES,
        largest=LARGEST,
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def records(table: pd.DataFrame) -> list[Any]:
    """With None for what is missing, where pandas has NaN."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
