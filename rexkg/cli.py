"""Entry points. They import next to nothing, so that help and mistyped options answer at once."""

import atexit
import os
import re
import sys
from importlib import import_module

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import InstantiationException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import InterpolationToMissingValueError, MissingMandatoryValue, OmegaConfBaseException

from rexkg import ASSETS, process
from rexkg.errors import InputError, require_extra

PATH_OPTION = re.compile(
    r"\+*(?:reference|candidates|input|corpus|training_corpus|report_scores|init|analysis\.bertscore|generator|tags|frontal"
    r"|lateral|(?:model\.)?(?:bart|backbone|teacher)|scoring\.(?:bleurt|bertscore)|(?:data\.)?(?:images|features|projections)"
    r"|data\.(?:train|dev|reports|split|labels|conceptnet)"
    r"|.*(?:_dir|\.path|\.folder|\.model|\.encoder|\.kb|\.index|\.prompts))"
)
OTHER_JOBS = {
    "train": ("build_chest_kg", "train_generator", "pretrain_generator", "train_backbone"),
    "infer": ("generate",),
}
SWEEPS = {"experiment=table1", "experiment=table3"}  # Hydra does not let an experiment turn sweeping on
TRUSTED_TARGETS = ("rexkg.*", "lightning.*")  # what a `_target_` may name
HYDRA_SYNTAX = re.compile(r"[,'\"{}\[\]]|^(?:null$|true$|false$|$|(?:choice|glob|range)\()")


def main(command: str, config_path: str = "pkg://rexkg.conf") -> None:
    run(command, config_path)
    atexit.register(process.leave_at_once)


def run(command: str, config_path: str) -> None:
    def task(config: DictConfig) -> None:
        _set_up()  # again, since a launcher may run this in a new process
        try:
            _check_given(config)
            import_module(f"rexkg.commands.{_job(config, command)}").run(config)
        except (InputError, InstantiationException, OmegaConfBaseException, OSError) as error:
            way_out = ". Check the path, the permissions and the free disk space." * isinstance(error, OSError)
            if HydraConfig.get().mode != RunMode.MULTIRUN:
                sys.exit(f"Error: {error}{way_out}")
            print(f"Error: {error}{way_out}", file=sys.stderr)  # the other runs go on, and the sweep fails at its end
        except KeyboardInterrupt:
            sys.exit(130)

    _set_up()
    sys.argv[1:] = map(_with_quoted_paths, sys.argv[1:])
    if SWEEPS.intersection(sys.argv):
        sys.argv.insert(1, "--multirun")
    _require_launcher(sys.argv)
    targets = [*TRUSTED_TARGETS, *os.environ.get("REXKG_TARGETS", "").split()]
    hydra.main(config_path=config_path, config_name=command, execution_whitelist=targets)(task)()


def _require_launcher(arguments: list[str]) -> None:
    """Hydra itself would only say that it knows no such launcher."""
    for name in re.findall(r"\bhydra/launcher=(joblib|submitit)", " ".join(arguments)):
        try:
            require_extra(f"The {name} launcher", "launchers", "hydra_plugins", f"hydra_plugins.hydra_{name}_launcher")
        except InputError as error:
            sys.exit(f"Error: {error}")


def _job(config: DictConfig, command: str) -> str:
    """An experiment may ask for another job than the command's own."""
    if (job := config.get("job", command)) not in (command, *OTHER_JOBS.get(command, ())):
        raise InputError(f"This experiment is not one of {command}.py. docs/generation.md gives its command.")
    return str(job)


def _check_given(config: DictConfig) -> None:
    try:
        OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except (MissingMandatoryValue, InterpolationToMissingValueError) as error:
        named = str(error).splitlines()[0].rpartition(" ")[2]  # that which an interpolation lacks
        option = error.full_key if isinstance(error, MissingMandatoryValue) else named
        raise InputError(f"Give {option}=… as well. --help lists the options.") from None


def _set_up() -> None:
    process.set_up()
    OmegaConf.register_resolver("assets", lambda name: str(ASSETS / name), replace=True)


def _with_quoted_paths(argument: str) -> str:
    """Hydra's grammar rejects many file names, such as `résumé (1).csv` and `epoch=3.csv`, unless they are quoted."""
    option, _, value = argument.partition("=")
    is_list = value.startswith("[") and value.endswith("]")
    paths = [os.path.expanduser(path.strip()) for path in (value[1:-1].split(",") if is_list else [value])]
    is_path = all(os.path.exists(path) or not HYDRA_SYNTAX.search(path) for path in paths)
    is_text = option in ("output_dir", "tags") and not re.match("$|['\"]|.*\\$\\{", value)
    if not (PATH_OPTION.fullmatch(option) and (is_path or is_text)):
        return argument
    quoted = ",".join(QuotedString(path, Quote.single).with_quotes() for path in paths)
    return f"{option}=[{quoted}]" if is_list else f"{option}={quoted}"


def train() -> None:
    main("train")


def infer() -> None:
    main("infer")


def evaluate() -> None:
    main("evaluate")
