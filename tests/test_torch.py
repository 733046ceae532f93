"""`rocline.torch.AUROC` against torchmetrics and scikit-learn."""

import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rocline

from support import require

if find_spec("torchmetrics"):
    import torch
    import torchmetrics

    from rocline.torch import AUROC, BinaryAUROC, MulticlassAUROC, MultilabelAUROC

COLUMNS = {"binary": {}, "multiclass": {"num_classes": 3}, "multilabel": {"num_labels": 3}}


@pytest.fixture(autouse=True)
def _needs_torch():
    require(find_spec("torchmetrics"), "install the test-ml extra")
    torch.manual_seed(0)


def batch(task, rows=40, extra=(), ignored=None):
    preds = torch.rand(rows, *[3] * (task != "binary"), *extra).round(decimals=1)
    shape = (rows, *extra) if task == "multiclass" else preds.shape
    target = torch.randint(3 if task == "multiclass" else 2, shape)
    return preds, target if ignored is None else target.masked_fill(
        torch.rand(shape) < 0.2, ignored
    )


@pytest.mark.parametrize("task", COLUMNS)
@pytest.mark.parametrize("average", ["macro", "weighted", "none"])
@pytest.mark.parametrize(("extra", "ignored"), [((), None), ((), -1), ((2, 5), 255)])
def test_it_equals_torchmetrics(task, average, extra, ignored):
    options = {"average": average, "ignore_index": ignored, **COLUMNS[task]}
    options["max_fpr"] = 0.3 if task == "binary" and average == "none" else None
    ours, theirs = AUROC(task, **options), torchmetrics.AUROC(task, **options)
    for rows in (40, 30):
        data = batch(task, rows, extra, ignored)
        torch.testing.assert_close(ours(*data), theirs(*data))
    torch.testing.assert_close(ours.compute(), theirs.compute())


def test_the_classes_of_each_task():
    for ours, options in (
        (BinaryAUROC, ()),
        (MulticlassAUROC, (3,)),
        (MultilabelAUROC, (3, "micro")),
    ):
        metric, theirs = (
            ours(*options),
            getattr(torchmetrics.classification, ours.__name__)(*options),
        )
        data = batch(metric.task)
        torch.testing.assert_close(metric(*data), theirs(*data))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float64"])
def test_binary_scores_are_never_squashed(dtype):
    metric = AUROC("binary")
    for scores, labels in (([30, 40], [0, 1]), ([0.9, 0.1], [0, 0])):
        preds = torch.tensor(scores, dtype=getattr(torch, dtype), requires_grad=True)
        metric.update(preds, torch.tensor(labels))
    assert metric.compute() == 1
    assert metric.roc().thresholds[1] == 40


def test_softmax_is_decided_once_for_all_rows():
    (small, first), (large, second) = batch("multiclass"), batch("multiclass")
    small, large = torch.rand_like(small), torch.randn_like(large) * 8
    metric = AUROC("multiclass", num_classes=3)
    metric.update(small, first)
    metric.update(large, second)
    chances = torch.cat([small, large]).double().softmax(1)
    expected = roc_auc_score(torch.cat([first, second]), chances, multi_class="ovr")
    assert metric.compute().item() == pytest.approx(expected)
    assert metric.by_class().auc_interval().value == pytest.approx(expected)


@pytest.mark.parametrize("task", COLUMNS)
def test_update_never_reads_a_value(task):
    """Tensors on the meta device have none, so anything that would wait for a GPU fails."""
    metric = AUROC(task, ignore_index=-1, **COLUMNS[task]).to("meta")
    metric.update(*(tensor.to("meta") for tensor in batch(task, extra=(2,))))
    assert metric.update_count == 1


def test_a_reused_buffer_pickling_and_reset():
    metric, (preds, target) = AUROC("binary"), batch("binary")
    expected = roc_auc_score(target, preds)
    metric.update(preds, target)
    preds.zero_()
    copied = pickle.loads(pickle.dumps(metric))
    assert copied.compute().item() == pytest.approx(expected)
    copied.reset()
    copied.update(preds, target)
    assert copied.compute() == 0.5
    assert metric.clone().compute().item() == pytest.approx(expected)


def test_a_class_without_rows():
    preds, target = batch("multiclass")
    data = preds, target.clamp(max=1)
    with pytest.warns(UserWarning, match="No positive"):
        expected = torchmetrics.AUROC("multiclass", num_classes=3)(*data)
    with pytest.warns(UserWarning, match=r"classes 2.*skip_empty"):
        torch.testing.assert_close(AUROC("multiclass", num_classes=3)(*data), expected)
    skipping = AUROC("multiclass", num_classes=3, skip_empty=True)
    torch.testing.assert_close(skipping(*data), expected * 3 / 2)
    assert skipping.by_class().labels == (0, 1)


@pytest.mark.parametrize("task", COLUMNS)
def test_faulty_input_is_refused(task):
    preds, target = batch(task)
    for data, message in (
        ((preds, target[1:]), "shape"),
        ((preds, target + 5), "ignore_index"),
        ((preds * torch.nan, target), "NaN"),
    ):
        with pytest.raises(rocline.InputError, match=message):
            AUROC(task, **COLUMNS[task])(*data)
    with pytest.raises(rocline.InputError, match="thresholds"):
        AUROC(task, thresholds=100, **COLUMNS[task])


def test_in_a_collection():
    metrics = torchmetrics.MetricCollection(
        {
            "ap": torchmetrics.AveragePrecision("binary"),
            "auc": AUROC("binary"),
            "partial": AUROC("binary", max_fpr=0.5),
        }
    )
    for _epoch in range(2):
        preds, target = batch("binary", 90)
        preds[30:] *= 50
        metrics.update(preds[:30], target[:30])
        metrics(preds[30:60], target[30:60])
        metrics.update(preds[60:], target[60:])
        found = metrics.compute()
        assert found["auc"].item() == pytest.approx(roc_auc_score(target, preds))
        assert found["partial"].item() == pytest.approx(roc_auc_score(target, preds, max_fpr=0.5))
        metrics.reset()


@pytest.mark.filterwarnings("ignore")
def test_lightning_logs_each_epoch_alone():
    require(find_spec("lightning"), "install the test-ml extra")
    import lightning

    preds, target = batch("binary", 60)
    logged = []

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight, self.auc = torch.nn.Parameter(torch.ones(1)), AUROC("binary")

        def training_step(self, data, _):
            self.auc(data[0] * (-1) ** self.current_epoch, data[1])
            self.log("auc", self.auc, on_step=True, on_epoch=True)
            return self.weight.sum()

        def on_train_epoch_end(self):
            logged.append(self.trainer.callback_metrics["auc_epoch"].item())

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar"], False)
    loader = torch.utils.data.DataLoader(list(zip(preds, target, strict=True)), batch_size=25)
    lightning.Trainer(max_epochs=2, accelerator="cpu", **quiet).fit(Model(), loader)
    expected = roc_auc_score(target, preds)
    assert logged == pytest.approx([expected, 1 - expected])


RANK = """
import datetime, os, sys, torch, torch.distributed as dist
from rocline.torch import AUROC
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
rank, folder = int(sys.argv[1]), sys.argv[2]
dist.init_process_group(
    "gloo", f"file://{folder}/store", datetime.timedelta(seconds=120), world_size=2, rank=rank
)
for task, shares in torch.load(f"{folder}/batches.pt"):
    metric = AUROC(task, num_classes=3, num_labels=3)
    for data in shares[rank]:
        metric.update(*data)
    print(metric.compute().item())
    print(metric.roc().auc if task == "binary" else metric.by_class().auc())
dist.destroy_process_group()
"""


def test_two_processes_with_unequal_batches(tmp_path):
    jobs, expected = [], []
    for task in COLUMNS:
        (preds, target), (few, ones) = batch(task, 70), batch(task, 7)
        first = [(preds[:50], target[:50]), (preds[50:], target[50:])]
        for second in ([(few * 3, torch.ones_like(ones))], []):
            jobs.append((task, [first, second]))
            whole = AUROC(task, **COLUMNS[task])
            expected += [whole(*map(torch.cat, zip(*first, *second, strict=True))).item()] * 2
    torch.save(jobs, tmp_path / "batches.pt")
    command = [sys.executable, "-c", RANK]
    ranks = [subprocess.Popen([*command, rank, tmp_path], stdout=subprocess.PIPE) for rank in "01"]
    for output in [rank.communicate()[0] for rank in ranks]:
        assert np.array(output.split(), float) == pytest.approx(expected)
