"""Against a real scheduler, whose workers are processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from db.errors import MobiusError
from tests.training import stock
from training.runtime import cluster
from training.scoring import pair_tables


@contextmanager
def scheduler(worker_count):
    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address=None) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, "--nthreads", "1"]
        options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        processes = [subprocess.Popen([*command, *options]) for _ in range(worker_count)]
        try:
            local.wait_for_workers(worker_count, timeout=60) if processes else None
            yield local
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_the_output_is_the_local_one_even_when_the_worker_that_holds_the_model_is_killed(mobius, monkeypatch):
    monkeypatch.setattr(pair_tables, "CHUNK", 10)
    pairs = stock.pairs(0, 200)
    pairs.to_csv("pairs.csv", index=False)
    Path("m.mobius").write_bytes(stock.model_bytes())
    command = ["score", "--pairs", "pairs.csv", "--model", "m.mobius", "--out"]
    with scheduler(2) as local, Client(local) as observer:
        address = local.scheduler_address
        mobius(*command, "local.csv")
        mobius(*command, "cluster.csv", "--cluster", address)
        assert Path("cluster.csv").read_bytes() == Path("local.csv").read_bytes()

        with cluster.workers(address) as workers:
            with pytest.raises(MobiusError, match="Row 3 has no candidate"):
                pair_tables.weigh(
                    stock.model(), pairs.assign(candidate=pairs.candidate.mask(pairs.index == 3)), workers
                )

            def tables():
                yield pairs[:200]
                holders = [
                    held_by for key, held_by in observer.who_has().items() if key.startswith("_keep") and held_by
                ]
                os.kill(observer.run(os.getpid)[holders[0][0]], signal.SIGKILL)
                yield pairs[200:]

            scored = list(pair_tables.score_tables(stock.model(), tables(), 0.5, workers))
        assert len(observer.nthreads()) == 1
    assert [*scored[0].weight, *scored[1].weight] == pair_tables.weigh(stock.model(), pairs).tolist()


def test_a_scheduler_without_workers_is_not_waited_on_for_ever(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 2)
    with scheduler(0) as local, cluster.workers(local.scheduler_address) as workers:
        with pytest.raises(MobiusError, match="has no workers"):
            list(workers(pow, 2, [1]))
        local.close()
        with pytest.raises(MobiusError, match="was lost"):
            list(workers(pow, 2, [1]))


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(MobiusError, match=f"No Dask scheduler answers at {address}"), cluster.workers(address):
            pass


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MobiusError, match="`cluster` extra"), cluster.workers("tcp://127.0.0.1:8786"):
        pass
