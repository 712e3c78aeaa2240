"""CommonGen and ConceptNet → a generator to start from."""

from pathlib import Path

from omegaconf import DictConfig
from rich.console import Console
from rich.text import Text

from rexkg.commands import options, trainers
from rexkg.commands.building import OnConsole
from rexkg.commands.output import recording
from rexkg.commands.train_generator import fit, untrained
from rexkg.errors import InputError
from rexkg.files import staged
from rexkg.generation.commongen import read_commongen, read_conceptnet
from rexkg.generation.decoding import Decoding
from rexkg.generation.generator import as_examples, save_generator


def run(config: DictConfig) -> None:
    folder, tracker, decoding = options.output_dir(config), trainers.start(config), Decoding(**config.decoding)
    train_file, dev_file, conceptnet = (
        Path(str(config.data[key])).expanduser() for key in ("train", "dev", "conceptnet")
    )
    train, val = (as_examples(read_commongen(file), None, OnConsole()) for file in (train_file, dev_file))
    if not (train and val):
        raise InputError(f"{dev_file if train else train_file} holds no sentence. Check the path.")
    concepts = {concept for example in (*train, *val) for (concept,) in example.tags}
    model = untrained(config, train, read_conceptnet(conceptnet, concepts) if config.model.graph else [])
    with recording(tracker, "train", config) as record:
        likelihood = fit(config, tracker, model, train, val)
        if trainers.is_first_process():
            with staged(folder) as scratch:
                save_generator(model, decoding, None, scratch / "generator")
            record.scores({"val": {"likelihood": likelihood}}, ["likelihood"])
            Console().print(Text(f"Start from it with init={folder / 'generator'}"))
