"""The drop-ins for scikit-learn and torchmetrics, and the accumulator, on simulated data.

python benchmarks/training.py [share of the full sizes]
"""

from __future__ import annotations

import subprocess
import sys
import warnings

import numpy as np
import sklearn.metrics
import torch
import torcheval.metrics
import torchmetrics

import rocline
import rocline.metrics
from rocline.torch import AUROC

from timing import print_header, race

GOALS_AT_A_MILLION = {
    "roc_auc_score": 25,
    "average_precision_score": 10,
    "roc_curve": 6,
    "precision_recall_curve": 6,
    "det_curve": 6,
}
VOID = 255


def same(ours, theirs):
    pairs = zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
    return all(np.allclose(own, np.asarray(other), rtol=0, atol=1e-5) for own, other in pairs)


def functions(share):
    rng = np.random.default_rng(0)
    for rows in (100, 10_000, int(1e6 * share)):
        labels = (rng.random(rows) < 0.3).astype(int)
        data = labels, 1 / (1 + np.exp(-rng.normal(labels)))
        for name, goal in GOALS_AT_A_MILLION.items():
            ours, theirs = (getattr(module, name) for module in (rocline.metrics, sklearn.metrics))
            peers = {"scikit-learn": lambda f=theirs, data=data: f(*data)}
            job = f"`{name}`, {rows:,} rows"
            race(job, lambda f=ours, data=data: f(*data), peers, goal if rows > 1e4 else 5, same)


def epoch(make, batches):
    def run():
        metric = make()
        for batch in batches:
            metric.update(*batch)
        return metric.compute()

    return run


def accumulated(batches, **options):
    def run():
        accumulator = rocline.Accumulator(**options)
        for scores, labels in batches:
            accumulator.update(labels, scores)
        return accumulator.auc()

    return run


def in_batches(scores, labels):
    return [
        (s.clone(), y.clone()) for s, y in zip(scores.split(256), labels.split(256), strict=True)
    ]


def epochs(share):
    """Each job's name, goal and batches, then the options of AUROC and of the accumulator."""
    labels = (torch.rand(int(4000 * share) * 256) < 0.3).long()
    batches = in_batches((torch.randn(len(labels)) + labels).sigmoid(), labels)
    yield "batches of 256", 3, batches, {"task": "binary"}, {}

    labels = torch.randint(100, (int(200 * share) * 256,))
    logits = torch.randn(len(labels), 100) + 2 * torch.nn.functional.one_hot(labels, 100)
    options, native = {"task": "multiclass", "num_classes": 100}, {"task": "multiclass"}
    yield "batches of 100 classes", 10, in_batches(logits.softmax(1), labels), options, native
    yield "batches of 100 logits", 10, in_batches(logits, labels), options, None

    labels = (torch.rand(int(400 * share) * 256, 14) < 0.2).long()
    scores = (torch.randn(labels.shape) + labels).sigmoid()
    labels[torch.rand(labels.shape) < 0.2] = -1
    options = {"task": "multilabel", "num_labels": 14, "ignore_index": -1}
    native = {"task": "multilabel", "ignore_label": -1}
    yield "batches of 14 labels with gaps", 4, in_batches(scores, labels), options, native


def loops(share):
    for name, goal, batches, options, native in epochs(share):
        peers = {"torchmetrics": epoch(lambda o=options: torchmetrics.AUROC(**o), batches)}
        if options["task"] == "binary":
            peers["torcheval"] = epoch(torcheval.metrics.BinaryAUROC, batches)
        elif native == {"task": "multiclass"}:  # torcheval takes no softmax, and has no gaps
            peers["torcheval"] = epoch(
                lambda: torcheval.metrics.MulticlassAUROC(num_classes=100), batches
            )
        name = f"{len(batches):,} {name}"
        race(f"`AUROC`, {name}", epoch(lambda o=options: AUROC(**o), batches), peers, goal, same)
        if native is not None:
            race(f"`Accumulator`, {name}", accumulated(batches, **native), peers, goal, same)


def mask_jobs(share):
    """76 images of 512 by 512, made one at a time so that no temporary sets the peak memory."""
    shape = (max(int(76 * share), 4), 512, 512)
    masks, maps = torch.empty(shape, dtype=torch.uint8), torch.empty(shape)
    for mask, scores in zip(masks, maps, strict=True):
        mask[:] = (torch.rand(32, 32) < 0.1).repeat_interleave(16, 0).repeat_interleave(16, 1)
        scores[:] = (torch.randn(512, 512) + 2 * mask - 2).sigmoid()
        mask[:8] = VOID
    batches = list(zip(maps.split(4), masks.split(4), strict=True))

    def scikit_learn():
        used = masks.numpy() != VOID
        return sklearn.metrics.roc_auc_score(masks.numpy()[used], maps.numpy()[used])

    return masks.numel(), {
        "roc_auc": lambda: rocline.roc_auc(masks, maps, ignore_label=VOID),
        "AUROC": epoch(lambda: AUROC("binary", ignore_index=VOID), batches),
        "Accumulator": accumulated(batches, ignore_label=VOID),
        "torchmetrics": epoch(lambda: torchmetrics.AUROC("binary", ignore_index=VOID), batches),
        "scikit-learn": scikit_learn,
    }


def peak_megabytes():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def masks(share):
    pixels, jobs = mask_jobs(share)
    peers = {name: jobs[name] for name in ("torchmetrics", "scikit-learn")}
    ours = [name for name in jobs if name not in peers]
    for name in ours:
        quickest = peers if name == ours[0] else {"torchmetrics": peers["torchmetrics"]}
        race(f"`{name}`, masks of {pixels:,} pixels", jobs[name], quickest, 6, same)
    command = [sys.executable, __file__, str(share)]
    used = {name: float(subprocess.check_output([*command, name])) for name in jobs}
    least = min(used[name] for name in peers)
    print("\n| Masks | Peak memory beyond the data | Share of the leanest peer's | Goal |")
    print("|---|--:|--:|--:|")
    for name, megabytes in used.items():
        goal = "" if name in peers else "33%" + ", **missed**" * (3 * megabytes > least)
        print(f"| {name} | {megabytes:,.0f} MB | {megabytes / least:.0%} | {goal} |")


def main(share=1.0, memory_of=None):
    torch.manual_seed(0)
    warnings.simplefilter("ignore")
    if memory_of:
        job = mask_jobs(float(share))[1][memory_of]
        before = peak_megabytes()
        job()
        print(peak_megabytes() - before)
        return
    print_header()
    for part in (functions, loops, masks):
        part(float(share))


if __name__ == "__main__":
    main(*sys.argv[1:])
