"""Batches, big files and Spark, against the exact ways of other tools.

With no arguments: 1e7 rows in Parquet and 2e6 on Spark. The full sizes take some minutes each:

    python benchmarks/scale.py --only files --rows 1e8
    python benchmarks/scale.py --only spark --spark-rows 2e7

`--all-peers` also races the plain scan, whose peers take four minutes more at those sizes.

Each scan runs in a process of its own, whose peak memory includes Python and the libraries.
"""

from __future__ import annotations

import argparse
import importlib.util
import math
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

import rocline

from timing import duration, print_header, seconds

# The quicker of the two usual exact queries; it takes ties in its stride by grouping first.
WINDOW_QUERY = """
    SELECT sum(pos * (2 * below + neg)) / (2.0 * sum(pos) * sum(neg)) FROM (
        SELECT pos, neg, sum(neg) OVER (ORDER BY s ROWS UNBOUNDED PRECEDING) - neg AS below
        FROM (SELECT s, sum(y) AS pos, sum(1 - y) AS neg FROM rows GROUP BY s))
"""
# The same in each group. Their mean AUC, weighted by cases, checks that both agree.
GROUPS_QUERY = """
    SELECT sum(auc * n) / sum(n) FROM (
        SELECT sum(pos * (2 * below + neg)) / (2e0 * sum(pos) * sum(neg)) AS auc,
            sum(pos + neg) AS n
        FROM (
            SELECT g, pos, neg,
                sum(neg) OVER (PARTITION BY g ORDER BY s ROWS UNBOUNDED PRECEDING) - neg AS below
            FROM (SELECT {by} AS g, s, sum(y) AS pos, sum(1 - y) AS neg FROM rows GROUP BY {by}, s))
        GROUP BY g HAVING sum(pos) > 0 AND sum(neg) > 0)
"""
GROUPS = {"segment": 100, "customer": 100_000}


class Measured(NamedTuple):
    auc: float
    seconds: float
    megabytes: float


def make_rows(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    labels = (rng.random(size) < 0.3).astype(np.int8)
    return labels, 1 / (1 + np.exp(-rng.normal(labels - 1.0)))


def write_parquet(path: Path, size: int) -> Path:
    rng = np.random.default_rng(0)
    schema = pa.schema(
        {"y": pa.int8(), "s": pa.float64(), "rival": pa.float64()}
        | dict.fromkeys(GROUPS, pa.int32())
    )
    with pq.ParquetWriter(path, schema, use_dictionary=["y", "segment"]) as file:
        for start in range(0, size, 10**6):
            labels, scores = make_rows(rng, min(10**6, size - start))
            groups = (
                rng.integers(count, size=len(scores), dtype=np.int32) for count in GROUPS.values()
            )
            file.write_table(
                pa.table([labels, scores, rng.normal(scores, 0.2), *groups], schema=schema)
            )
    return path


def timed(job: Callable[[], float]) -> tuple[float, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def by_rocline(path: Path) -> tuple[float, float]:
    scan = rocline.scan
    return timed(lambda: scan(path, label="y", score="s").auc)


def in_groups(source: object, by: str) -> tuple[float, float]:
    scan = rocline.scan

    def mean_auc() -> float:
        groups = scan(source, label="y", score="s", by=by).grouped()
        assert len(groups.table) > 1
        assert groups.test.p_value is not None
        return groups.mean_auc()

    return timed(mean_auc)


def paired(path: Path) -> tuple[float, float]:
    scan = rocline.scan
    return timed(lambda: scan(path, label="y", score=["s", "rival"]).compare().values["s"])


def by_duckdb(path: Path, query: str) -> tuple[float, float]:
    import duckdb

    config = {"memory_limit": "800MB", "temp_directory": str(path.parent / "duckdb")}
    with duckdb.connect(config=config | {"preserve_insertion_order": False}) as database:
        database.read_parquet(str(path)).create_view("rows")
        return timed(lambda: database.sql(query).fetchall()[0][0])


def in_own_process(job: Callable[..., tuple[float, float]], *arguments: object) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
        running = pool.submit(job, *arguments)
        while wait([running], 0.005).not_done:
            peak = max(peak, process.memory_info().rss)
        return Measured(*running.result(), peak / 1e6)


def print_row(job: str, ours: str, peer: str, ratio: str, goal: str, met: bool, more="") -> None:
    verdict = goal if met else f"{goal}, **missed**"
    print(f"| {job} | {ours} | {peer} | {ratio} | {verdict} | {more} |", flush=True)


def describe(run: Measured) -> str:
    return f"{duration(run.seconds)}, {run.megabytes:.0f} MB"


def batches() -> None:
    labels, distinct = make_rows(np.random.default_rng(0), 10**7)
    for name, scores in [("distinct", distinct), ("rounded to 3 decimals", distinct.round(3))]:

        def accumulated(scores: np.ndarray = scores) -> float:
            accumulator = rocline.Accumulator()
            for start in range(0, len(scores), 10_000):
                accumulator.update(labels[start : start + 10_000], scores[start : start + 10_000])
            return accumulator.roc().auc

        def pooled(scores: np.ndarray = scores) -> float:
            return rocline.roc(labels, scores).auc

        assert accumulated() == pooled()
        ours, once = seconds(accumulated), seconds(pooled)
        job, peer = f"1,000 batches of 10,000, {name}", f"one `roc` call {duration(once)}"
        ratio = f"{ours / once:.1f}x the time"
        print_row(job, duration(ours), peer, ratio, "within 2x", ours <= 2 * once)


def files(folder: Path, size: int, with_peer: bool, all_peers: bool) -> None:
    jobs = {"distinct scores in Parquet": (by_rocline, (), WINDOW_QUERY)}
    for by, count in GROUPS.items():
        jobs[f"rows in {count:,} groups"] = (in_groups, (by,), GROUPS_QUERY.format(by=by))
    jobs["rows, two scores and their paired test"] = (paired, (), "")
    path = write_parquet(folder / "rows.parquet", size // 10)
    tenths = {name: in_own_process(job, path, *given) for name, (job, given, _) in jobs.items()}
    path = write_parquet(path, size)
    runs = {name: in_own_process(job, path, *given) for name, (job, given, _) in jobs.items()}
    plain = next(iter(runs.values()))
    for name, ours in runs.items():
        job, query, fits = f"{size:,} {name}", jobs[name][2], ours.megabytes < 1000
        if not query:
            assert ours.auc == plain.auc
            ratio, peer_text = ours.seconds / plain.seconds, f"one scan {describe(plain)}"
            goal = "at most 5x, under 1 GB"
            print_row(
                job, describe(ours), peer_text, f"{ratio:.1f}x the time", goal, ratio <= 5 and fits
            )
        elif with_peer and (all_peers or ours is not plain):
            peer = in_own_process(by_duckdb, path, query)
            assert math.isclose(ours.auc, peer.auc, rel_tol=1e-11)
            ratio, peer_text = peer.seconds / ours.seconds, f"DuckDB at 800 MB {describe(peer)}"
            print_row(
                job,
                describe(ours),
                peer_text,
                f"{ratio:.1f}x",
                "4x, under 1 GB",
                ratio >= 4 and fits,
            )
    for name, ours in runs.items():
        growth = ours.seconds / tenths[name].seconds
        print_row(
            f"Ten times the rows, to {size:,} {name}",
            describe(ours),
            f"a tenth: {describe(tenths[name])}",
            f"{growth:.1f}x the time",
            "about 12x",
            growth <= 12.5,
        )


def spark(folder: Path, size: int, with_evaluator: bool) -> None:
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.local.dir": str(folder),
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with SparkSession.builder.master("local[*]").config(map=settings).getOrCreate() as session:
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="s", labelCol="y", numBins=0)

        def race(rows: int) -> list[tuple[str, str, tuple[float, float], tuple[float, float]]]:
            frame = session.read.parquet(str(write_parquet(folder / f"{rows}.parquet", rows)))
            frame.createOrReplaceTempView("rows")
            query = session.sql(GROUPS_QUERY.format(by="segment"))
            races = [
                (
                    "rows in 100 groups",
                    "a window query in Spark SQL",
                    in_groups(frame, "segment"),
                    timed(lambda: query.collect()[0][0]),
                )
            ]
            ours = timed(lambda: rocline.scan(frame, label="y", score="s").auc)
            if rows == size and not with_evaluator:
                print_row(f"Spark, {size:,} rows", duration(ours[1]), "", "", "", True)
            if with_evaluator:
                name = "`BinaryClassificationEvaluator`, `numBins=0`"
                races.append(("rows", name, ours, timed(lambda: evaluator.evaluate(frame))))
            return races

        race(200_000)  # warms up the JVM and the Python workers for both
        for job, name, (our_auc, ours), (peer_auc, peer) in race(size):
            assert math.isclose(our_auc, peer_auc, rel_tol=1e-9)
            job, name, ratio = f"Spark, {size:,} {job}", f"{name} {duration(peer)}", peer / ours
            print_row(job, duration(ours), name, f"{ratio:.1f}x", "2x", ratio >= 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=float, default=1e7, help="in the Parquet file, such as 1e9")
    parser.add_argument("--spark-rows", type=float, default=2e6)
    parser.add_argument("--only", choices=["batches", "files", "spark"])
    parser.add_argument("--no-duckdb", action="store_true", help="skip the slow peer")
    parser.add_argument("--all-peers", action="store_true", help="race the plain scan too")
    given = parser.parse_args()
    print_header()
    with tempfile.TemporaryDirectory() as folder:
        if given.only in (None, "batches"):
            batches()
        if given.only in (None, "files"):
            files(Path(folder), int(given.rows), not given.no_duckdb, given.all_peers)
        if given.only == "spark" or (not given.only and importlib.util.find_spec("pyspark")):
            spark(Path(folder), int(given.spark_rows), given.all_peers)


if __name__ == "__main__":
    main()
