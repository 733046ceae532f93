"""Heavy jobs are bounded, and hold up nobody else."""

import gzip
import os
import time

import anyio
import httpx
import pytest
from anyio.from_thread import start_blocking_portal

from rocline.app.web import uploads, workers
from rocline.app.web.data.view import DataView
from rocline.app.web.forms import Form
from rocline.app.web.site import Site
from rocline.app.web.uploads import Gone, TooLarge

TABLE = b"y,s\n0,1\n0,3\n1,2\n1,4\n"


class Job:
    """Travels to a worker as `eval`, since a worker cannot import the tests."""

    def __init__(self, expression):
        self._source = f"lambda desk: {expression}"

    def __reduce__(self):
        return eval, (self._source, {})


PID = Job("__import__('os').getpid()")
ENDLESS = Job("sum(range(10**18))")  # never lets go of the interpreter's lock


def with_workers(test, **settings):
    async def main():
        pool = workers.Workers(Site(**settings))
        try:
            await test(pool)
        finally:
            pool.release_all()

    with start_blocking_portal() as portal:  # Playwright may have a loop on this thread
        portal.call(main)


def test_an_endless_job_holds_up_nobody_and_ends_with_its_page():
    async def test(pool):
        greedy, other = await pool.start(), await pool.start()

        async def hog():
            with pytest.raises(Gone):
                await pool.run(greedy, ENDLESS)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(hog)
            await anyio.sleep(0.1)
            assert await pool.run(other, PID) != os.getpid()
            assert greedy.turn.locked()
            pool.release(greedy.token)

    with_workers(test)


@pytest.mark.parametrize(
    ("job", "limit", "message"),
    [
        (ENDLESS, {"time_limit": 0.2}, "stopped after the 0.2 seconds"),
        (Job("setattr(desk, 'held', b'x' * 10**8)"), {"memory": 10**8}, "more than the 50 MB"),
    ],
)
def test_a_job_past_a_limit_is_stopped(job, limit, message):
    async def test(pool):
        worker = await pool.start()
        with pytest.raises(TooLarge, match=message):
            await pool.run(worker, job)
        with pytest.raises(Gone):
            await pool.run(worker, PID)

    with_workers(test, **limit)


def test_a_fault_in_a_job_is_reported_and_spares_the_table():
    async def test(pool):
        worker = await pool.start()
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            await pool.run(worker, Job("1 / 0"))
        assert await pool.run(worker, Job("2")) == 2

    with_workers(test)


def test_the_table_idle_longest_makes_room_but_a_busy_one_never(monkeypatch):
    monkeypatch.setattr(workers, "MOST_WORKERS", 2)

    async def test(pool):
        first, second = await pool.start(), await pool.start()
        await pool.run(first, PID)
        third = await pool.start()
        assert [first.is_alive, second.is_alive] == [True, False]
        async with first.turn, third.turn:
            with pytest.raises(TooLarge, match="busy with other tables"):
                await pool.start()
        first.last_used = time.monotonic() - workers.IDLE_SECONDS - 1
        pool.make_room()
        assert [first.is_alive, third.is_alive] == [False, True]

    with_workers(test)


def test_a_job_too_large_for_its_table_is_refused_before_it_starts():
    view = DataView("t.csv", TABLE, most_bytes=100)
    with pytest.raises(TooLarge, match="needs more than"):
        view.analysis(Form({"choices": {"label": "y", "scores": ["s"]}}))


def test_each_user_gets_only_their_own_table(client):
    tables = {name: TABLE.replace(b"s", name.encode()) for name in ("mine", "yours")}
    held = {name: client.post("api/uploads", content=t).json() for name, t in tables.items()}
    for own, other in (("mine", "yours"), ("yours", "mine")):
        preview = client.post("api/preview", json=held[own]).text
        assert (own in preview, other in preview) == (True, False)


def test_a_table_arrives_whole_in_many_pieces(client):
    content = TABLE + b"0,1.000000000000000000000000000000000000000000000\n" * 100_000
    packed = gzip.compress(content, 0)  # its checksum fails on a byte out of place
    held = client.post("api/uploads", content=packed).json()
    assert client.post("api/preview", json=held).status_code == 200


def test_an_upload_is_bounded(client, monkeypatch):
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD", 5000)
    assert "takes files up to" in client.post("api/uploads", content=b"0" * 5001).text


def test_a_packed_upload_is_bounded_once_unpacked(client):
    packed = gzip.compress(TABLE) + gzip.compress((b"0,1".ljust(999) + b"\n") * 10_000) * 26
    held = client.post("api/uploads", content=packed).json()
    asked = held | {"choices": {"label": "y", "scores": ["s"]}}
    assert "250 MB" in client.post("api/analysis", json=asked).json()["message"]


def test_the_page_is_told_of_a_limit_and_the_server_carries_on(start_server):
    with start_server(memory=0.02) as address, httpx.Client(trust_env=False, timeout=60) as client:
        refused = client.post(f"{address}api/uploads", content=TABLE * 400_000)
        assert (refused.status_code, "10 MB of memory" in refused.text) == (413, True)
        assert "upload" in client.post(f"{address}api/uploads", content=TABLE).json()
