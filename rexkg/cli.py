"""Entry points. They import next to nothing, so that help and mistyped options answer at once."""

import gc
import logging
import os
import sys
from importlib import import_module

import hydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rexkg.errors import InputError
from rexkg.files import ASSETS

PATH_OPTIONS = (
    "reference",
    "candidates",
    "input",
    "corpus",
    "data.train",
    "data.dev",
    "extractor.path",
    "embedder.model",
)
QUIET_LIBRARIES = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def run(command: str, config_path: str = "pkg://rexkg.conf") -> None:
    def task(config: DictConfig) -> None:
        _set_up()  # again, since a launcher may run this in a new process
        try:
            if missing := OmegaConf.missing_keys(config):
                raise InputError(
                    f"Give {' and '.join(f'{key}=…' for key in sorted(missing))}. --help lists the options."
                )
            import_module(f"rexkg.commands.{command}").run(config)
        except (InputError, InstantiationException, OmegaConfBaseException, OSError) as error:
            cause = error.__cause__ if isinstance(error.__cause__, InputError) else error
            way_out = ". Check the path, the permissions and the free disk space." * isinstance(error, OSError)
            sys.exit(f"Error: {cause}{way_out}")
        except KeyboardInterrupt:
            sys.exit(130)

    _set_up()
    sys.argv[1:] = map(_with_quoted_paths, sys.argv[1:])
    hydra.main(config_path=config_path, config_name=command, version_base="1.3")(task)()


def _set_up() -> None:
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    logging.getLogger().setLevel(logging.WARNING)
    logging.getLogger("hydra").setLevel(logging.INFO)
    OmegaConf.register_new_resolver("assets", lambda name: str(ASSETS / name), replace=True)
    gc.set_threshold(200_000)  # a corpus is millions of small tuples without cycles, which the default scans in vain


def _with_quoted_paths(argument: str) -> str:
    """Hydra's grammar rejects many file names, such as `résumé (1).csv` and `epoch=3.csv`, unless they are quoted."""
    option, _, value = argument.partition("=")
    if option not in (*PATH_OPTIONS, "output_dir") or not value or value[0] in "'\"{$":
        return argument
    is_list = value.startswith("[") and value.endswith("]")
    paths = [os.path.expanduser(path.strip()) for path in (value[1:-1].split(",") if is_list else [value])]
    if option != "output_dir" and not all(map(os.path.exists, paths)):
        return argument
    quoted = ",".join("'" + path.replace("'", "\\'").replace("${", "\\${") + "'" for path in paths)
    return f"{option}=[{quoted}]" if is_list else f"{option}={quoted}"


def train() -> None:
    run("train")


def infer() -> None:
    run("infer")


def evaluate() -> None:
    run("evaluate")
