"""Real Spark, with two executor processes on the loopback interface."""

import importlib.util
import os
import shutil
import socket
import sys
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings

import rocline
from rocline import InputError

from oracles.tables import cases, columns
from support import assert_alike, require

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support:FutureWarning")


@pytest.fixture(scope="module")
def connect_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="module")
def spark(tmp_path_factory, connect_port):
    require(importlib.util.find_spec("pyspark") and shutil.which("java"), "needs PySpark and Java")
    import pyspark
    from pyspark.sql import SparkSession

    folder = str(tmp_path_factory.mktemp("spark"))
    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": shutil.copytree(
            pyspark.__path__[0], f"{folder}/home", copy_function=os.symlink
        ),
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    config = {
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(connect_port),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.local.dir": folder,
        "spark.log.level": "OFF",
        "spark.master.rest.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": folder,
        "spark.task.maxFailures": "3",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=config)
        with builder.getOrCreate() as session:
            yield session


@pytest.fixture
def remote(spark, connect_port, monkeypatch):
    """A Spark Connect client of the same cluster."""
    require(importlib.util.find_spec("grpc"), "needs grpcio")
    from pyspark.sql.connect.session import SparkSession

    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    session = SparkSession(f"sc://127.0.0.1:{connect_port}")
    yield session
    session.stop()


def frame_of(spark, parts, folder):
    for number, part in enumerate(parts):
        pq.write_table(part, folder / f"{number}.parquet")
    return spark.read.parquet(str(folder))


@settings(max_examples=2, phases=[Phase.generate])
@given(case=cases())
def test_equals_the_result_in_memory(spark, case, assert_same, tmp_path_factory):
    table, parts, options, amounts = case
    frame = frame_of(spark, parts, tmp_path_factory.mktemp("parts"))
    found = rocline.scan(frame, label="y", score="s", **options, **amounts)
    assert_same(found, table["y"], table["s"], **options, **columns(table, amounts))


def test_sorted_rows_with_one_score_on_half_and_tasks_that_fail(
    spark, assert_same, tmp_path, monkeypatch
):
    from pyspark import TaskContext

    from rocline.streaming import cutting

    rng = np.random.default_rng(0)
    ill = rng.random(400_000) < 0.3
    scores = rng.normal(ill) * (rng.random(len(ill)) < 0.5)  # zeros of both signs
    scores[:30] = [np.inf, -np.inf, np.nan] * 10
    labels = pa.array(np.where(ill, "ill", "well"), mask=rng.random(len(ill)) < 0.01)
    table = pa.table({"y": labels, "s": scores, "w": rng.random(len(ill))}).sort_by("s")
    frame = frame_of(spark, [table[:150_000], table[:0], table[150_000:]], tmp_path)

    def fail_part_way(batches):
        for number, batch in enumerate(batches):
            if number == 5 and TaskContext.get().attemptNumber() == 0:
                (tmp_path / "_failed").touch()
                raise RuntimeError("the first attempt fails")
            yield batch

    summaries, combine = [], cutting.combine
    monkeypatch.setattr(cutting, "combine", lambda s, plan: summaries.extend(s) or combine(s, plan))
    options = {"pos_label": "ill", "direction": "lower", "missing": "drop"}
    frame = frame.mapInArrow(fail_part_way, frame.schema).withColumnRenamed("s", "a.`b`")
    found = rocline.scan(
        frame, label="y", score="a.`b`", sample_weight="w", memory="300MB", **options
    )

    assert (tmp_path / "_failed").exists()
    assert_same(found, table["y"], table["s"], sample_weight=table["w"], **options)
    assert max(summary.spans.sum() for summary in summaries) < found.n_scores / 3
    assert sum(len(summary.scores) for summary in summaries) < found.n_scores / 5


def test_decimals_and_pair_counts_past_64_bits(spark, assert_same):
    rows = [(n % 3 == 0, Decimal(n % 50) / 8, 10**9 + n) for n in range(200)]
    frame = spark.createDataFrame(rows, "y boolean, s decimal(10, 3), f long")
    found = rocline.scan(frame, label="y", score="s", frequency="f")
    labels, scores, frequency = zip(*rows, strict=True)
    assert found.n_pos * found.n_neg > 2**64
    assert_same(found, labels, scores, frequency=frequency)


def test_groups_and_pairs_on_spark_connect_without_persist(remote, tmp_path, monkeypatch):
    from pyspark.errors import PySparkNotImplementedError

    from rocline.streaming import groups

    def forbid(*_):
        raise PySparkNotImplementedError("PERSIST TABLE is not supported on serverless compute")

    rng = np.random.default_rng(0)
    y, group = rng.integers(0, 2, 3000), rng.geometric(0.3, 3000).astype(str)
    scores = {"a": rng.normal(y).round(1), "b": rng.normal(y)}
    table = pa.table({"y": y, "g": group, **scores})
    frame = frame_of(remote, [table[:1000], table[1000:]], tmp_path)
    monkeypatch.setattr(type(frame), "persist", forbid)
    monkeypatch.setattr(groups, "MOST_GROUP_CURVES", 0)
    found = rocline.scan(frame, label="y", score=["a", "b"], by="g")
    for own, expected in (
        (found["a"].grouped(), rocline.grouped(y, scores["a"], {"g": group})),
        (found.compare(), rocline.compare(y, scores)),
        (found.compare_by_group(), rocline.compare_by_group(y, scores, {"g": group})),
    ):
        assert_alike(own.to_dict(), expected.to_dict())


def test_the_whole_analysis_of_a_dataframe(spark, tmp_path):
    rng = np.random.default_rng(0)
    y = np.sort(rng.random(30_000) < 0.1)  # the first rows show only one class
    table = pa.table(
        {"y": np.where(y, "Bad", "Good"), "s": rng.normal(y), "g": rng.integers(0, 40, len(y))}
    )
    options = {"label": "y", "positive": "bad", "scores": ["s"], "by": "g", "gains": 10}
    found = rocline.analyze(frame_of(spark, [table], tmp_path), **options).to_dict()
    assert_alike(found["curves"], rocline.analyze(table, **options).to_dict()["curves"])


def test_ml_vectors_and_wide_decimals(spark, assert_same):
    from pyspark.ml.linalg import Vectors

    def row(n):
        risk, points = n % 17 / 17, Decimal(300 + n % 7) + Decimal(n % 5).scaleb(-18)
        return (
            n % 2,
            n % 3,
            Vectors.dense(1 - risk, risk),
            Vectors.sparse(3, {n % 4 % 3: risk}),
            points,
        )

    rows = list(map(row, range(120)))
    frame = spark.createDataFrame(rows, ["y", "kind", "probability", "three", "points"])
    assert frame.schema["points"].dataType.simpleString() == "decimal(38,18)"
    y, kinds, two, three, points = zip(*rows, strict=True)
    found = rocline.scan(frame, label="y", score=["probability", "points"], compare=False)
    assert_same(found["probability"], y, [each[1] for each in two])
    assert_same(found["points"], y, points)
    with pytest.raises(InputError, match=r"3 values a row.*three\[2\]"):
        rocline.scan(frame, label="y", score="three")
    items = [f"three[{place}]" for place in range(3)]
    found = rocline.scan(frame, label="kind", score=items, classes=[0, 1, 2])
    expected = rocline.multiclass(kinds, np.array([each.toArray() for each in three]))
    assert_alike(found.auc_interval().to_dict(), expected.auc_interval().to_dict())


def test_an_input_that_is_evaluated_again_to_other_rows(spark, assert_same, tmp_path, monkeypatch):
    from rocline.streaming.spark import SparkStore

    changed, labels = tmp_path / "changed", np.arange(1000) % 2
    first = np.arange(1000.0)
    second = first + np.where(np.arange(1000) == 10, 2, 0)  # the same counts in every range

    def rows(_):
        yield pa.record_batch({"y": labels, "s": second if changed.exists() else first})

    attempts, shuffle = [], SparkStore.shuffle

    def lose_the_cache_once(*arguments, **keywords):
        if not attempts:
            changed.touch()
            spark.catalog.clearCache()
        attempts.append(True)
        return shuffle(*arguments, **keywords)

    monkeypatch.setattr(SparkStore, "shuffle", lose_the_cache_once)
    frame = spark.range(1, numPartitions=1).mapInArrow(rows, "y long, s double")
    assert_same(rocline.scan(frame, label="y", score="s"), labels, second)
    assert len(attempts) == 2
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


@pytest.mark.parametrize(
    ("label", "score", "message"),
    [
        ("id div 10 + id % 2", "id", "3 different labels"),
        ("id % 2", "if(id % 5 = 3, null, id)", "in 4 rows.*'s', at row 3 of partition 0"),
        ("id % 2", "string(id)", "partition 0: The column 's' holds text"),
        ("id % 2", "array(id, id)", r"one item of an array.*s\[1\]"),
    ],
)
def test_refusals_arrive_as_input_errors(spark, label, score, message):
    frame = spark.range(20, numPartitions=2).selectExpr(f"{label} AS y", f"{score} AS s")
    with pytest.raises(InputError, match=message):
        rocline.scan(frame, label="y", score="s", pos_label=1)
