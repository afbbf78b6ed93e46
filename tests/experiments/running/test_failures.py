"""A crash or a lost cluster gets a clear message, and costs no other result."""

import os
import subprocess
import sys
import threading

import pytest
from support import assert_same

from adcascade.environments import InputError
from adcascade.experiments import Scenario, run
from adcascade.experiments.running import cluster, identity
from adcascade.experiments.running.inquest import Inquest
from adcascade.experiments.running.jobs import Jobs, Slice
from adcascade.experiments.storage.folder import open_folder
from adcascade.policies import Policy

pytestmark = [
    pytest.mark.usefixtures("no_report"),
    pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed"),
]
SMALL = {"epochs": 5, "ads": 2, "episodes": 3}


class Fatal(Policy):
    def start(self, world, rng):
        if world.ads == 2:
            os._exit(9)

    def choose(self, user, epoch):
        return 0


def test_a_policy_that_kills_its_worker_fails_alone():
    scenario = Scenario(**SMALL, policies=["ucb-uw", Fatal, "random"], sweep={"ads": [2, 3]})
    with pytest.warns(UserWarning, match="Fatal at ads = 2 failed in episode 0:\nits worker"):
        summary = run(scenario).summary
    assert summary.status.tolist() == ["ok", "failed", "ok", "ok", "ok", "ok"]


@pytest.mark.parametrize(
    ("crashes", "failed"), [([(0, 2), (0, 1), (0, 0)], 1), ([(0, 0), (1, 0), (2, 0)], 4)]
)
def test_a_policy_is_given_up_after_three_points_not_three_episodes(crashes, failed, tmp_path):
    scenario = Scenario(**SMALL, policies="random", sweep={"seed": [1, 2, 3, 4]})
    with open_folder(tmp_path) as folder:
        inquest = Inquest(jobs := Jobs(scenario.cells, folder.journal))
        inquest.suspects.extend(Slice(job, range(first, first + 1)) for job, first in crashes)
        while suspect := inquest.next_suspect():
            inquest.note_crash([suspect])
    assert len(jobs.failures()) == failed


@pytest.fixture
def dask(monkeypatch):
    """The address of a scheduler, its process, and a function that adds a worker."""
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "SECONDS_BEFORE_WARNING", 0.5)
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 1)
    address, processes = f"tcp://127.0.0.1:{distributed.utils.open_port('127.0.0.1')}", []

    def start(role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--no-dashboard"]
        processes.append(subprocess.Popen([*command, *arguments], stderr=subprocess.DEVNULL))
        return processes[-1]

    def add_worker():
        worker = start("worker", address, "--nthreads=1", "--no-nanny", "--host=127.0.0.1")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
        return worker

    yield address, start("scheduler", f"--host={address}"), add_worker
    for process in processes:
        process.kill()
        process.wait()


class Saboteur(Fatal):
    def start(self, world, rng):
        with open(os.environ["".join(["VIC", "TIM"])], "r+") as victim:
            if pid := victim.read():
                victim.truncate(0)
                os.kill(int(pid), 9)
                threading.Event().wait(5)


@pytest.mark.parametrize(("lost", "message"), [(0, "stopped answering"), (1, "no worker left")])
def test_a_lost_cluster_leaves_the_finished_tables(lost, message, dask, tmp_path, monkeypatch):
    address, scheduler, add_worker = dask
    monkeypatch.setenv("VICTIM", str(tmp_path / "victim"))
    (tmp_path / "victim").write_text(str([scheduler, add_worker()][lost].pid))
    run(Scenario(**SMALL, policies="random"), tmp_path / "out")
    scenario = Scenario(**SMALL, policies=["random", Saboteur])
    with pytest.warns(UserWarning, match="cluster|scheduler") as warned:
        results = run(scenario, tmp_path / "out", scheduler=address)
    assert results.summary.status.tolist() == ["ok", "failed"]
    assert message in str(warned[-1].message)
    assert_same(run(scenario, tmp_path / "out", workers=1), run(scenario, workers=1))


def test_a_worker_of_another_version_is_named(dask, monkeypatch):
    address, _, add_worker = dask
    add_worker()
    monkeypatch.setattr(identity, "engine_version", lambda: "adcascade 9")
    with pytest.raises(InputError, match=r"the worker at tcp.* has adcascade 0.*, not adcascade 9"):
        run(Scenario(**SMALL), scheduler=address)
