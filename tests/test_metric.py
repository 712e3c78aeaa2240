import math
import pickle
import random

import pytest
import torch
from conftest import sample_rows
from hypothesis import given, settings
from hypothesis import strategies as st
from lightning import LightningModule, Trainer
from torch.utils.data import DataLoader
from torchmetrics import MetricCollection
from torchmetrics.text import BLEUScore

import rexkg
from rexkg import InputError, Pipeline, ReXKGScore

TARGET, PREDS = ([text for _, text in sample_rows(name)] for name in ("reference", "fluent"))


def plain(scores):
    return {
        name: None if math.isnan(score) else pytest.approx(float(score), abs=2e-6) for name, score in scores.items()
    }


@pytest.fixture(scope="module")
def expected(pipeline):
    return plain(ReXKGScore(pipeline=pipeline)(PREDS, TARGET))


def test_it_equals_the_command(commands, two_files, expected):
    found = commands.evaluate(*two_files)["candidates"]["model"]
    assert {name: found[name] for name in expected} == expected


@settings(max_examples=5)
@given(size=st.integers(1, 30), seed=st.integers())
def test_batching_and_order_change_nothing_and_reset_forgets(pipeline, expected, size, seed):
    metric = ReXKGScore(pipeline=pipeline)
    metric.update(TARGET, PREDS)
    metric.reset()
    pairs = random.Random(seed).sample(list(zip(PREDS, TARGET, strict=True)), len(PREDS))
    for start in range(0, len(pairs), size):
        metric.update(*zip(*pairs[start : start + size], strict=True))
    assert {
        name: float(score) for name, score in metric.compute().items() if expected[name] is not None
    }.items() <= expected.items()


def test_a_fixed_reference_needs_no_targets(commands, two_files, pipeline, expected):
    rexkg.save_graph(pipeline.build_graph(rexkg.read(TARGET)), "graph.json")
    for reference in ("graph.json", "reference.csv", pipeline.build_graph(rexkg.read(TARGET))):
        assert float(ReXKGScore(reference, pipeline)(PREDS)["ams"]) == expected["ams"]


@pytest.mark.parametrize("texts", [[], [""], ["Cardiomegaly."]])
def test_too_little_gives_nan_and_no_error(pipeline, texts):
    assert all(score.isnan() for score in ReXKGScore(pipeline=pipeline)(texts, texts).values())


@pytest.mark.parametrize("arguments", [(["a"],), (["a"], ["a", "b"]), ([[1, 2]], ["a"])])
def test_bad_updates_are_refused(pipeline, arguments):
    with pytest.raises(InputError):
        ReXKGScore(pipeline=pipeline).update(*arguments)


def test_it_works_in_a_collection_pickles_and_plots(pipeline, expected):
    collection = MetricCollection([ReXKGScore(pipeline=pipeline), BLEUScore()], prefix="val/")
    for part in (slice(0, 20), slice(20, 60)):
        collection.update(PREDS[part], [[text] for text in TARGET[part]])
    assert float(collection.compute()["val/scs"]) == expected["scs"]
    _, axes = pickle.loads(pickle.dumps(collection["ReXKGScore"])).plot()
    assert [line.get_label() for line in axes.lines] == ["nsc", "ams", "scs"]


class Generator(LightningModule):
    def __init__(self, metric):
        super().__init__()
        self.layer, self.metric = torch.nn.Linear(1, 1), metric

    def validation_step(self, batch):
        self.metric(*batch)  # under the trainer's autocast

    def on_validation_epoch_end(self):
        self.log_dict(self.metric.compute())
        self.metric.reset()


def test_it_logs_from_lightning_and_leaves_weights_and_seeds_alone(tiny_encoder, expected):
    torch.manual_seed(0)
    metric = ReXKGScore(pipeline=Pipeline(embedder=rexkg.Embedder(tiny_encoder)))
    metric(PREDS[:1], TARGET[:1])
    metric.reset()
    assert torch.equal(torch.rand(1), torch.rand(1, generator=torch.Generator().manual_seed(0)))

    module = Generator(metric)
    trainer = Trainer(accelerator="cpu", precision="bf16-mixed", logger=False, enable_progress_bar=False)
    (logged,) = trainer.validate(module, DataLoader(list(zip(PREDS, TARGET, strict=True)), 32), verbose=False)
    assert logged["nsc"] == expected["nsc"]
    assert list(module.state_dict()) == ["layer.weight", "layer.bias"]


def on_each_rank(rank, folder, embedder, expected):
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    metric = ReXKGScore(pipeline=Pipeline(embedder=rexkg.Embedder(embedder)))
    unequal, one_empty, padded = (slice(0, 7), slice(7, 60)), (slice(0, 0), slice(0, 60)), (slice(0, 33), slice(30, 60))
    for shards in (unequal, one_empty, padded):
        if preds := PREDS[shards[rank]]:
            metric.update(preds, TARGET[shards[rank]], torch.arange(60)[shards[rank]] if shards is padded else None)
        assert [float(metric.compute()[name]) for name in expected] == pytest.approx(list(expected.values()), abs=2e-6)
        metric.reset()
    torch.distributed.destroy_process_group()


def test_two_processes_with_unequal_empty_and_padded_shards(tmp_path, tiny_encoder, expected):
    headline = {name: expected[name].expected for name in ("nsc", "ams", "scs")}
    torch.multiprocessing.spawn(on_each_rank, (tmp_path, tiny_encoder, headline), nprocs=2)
