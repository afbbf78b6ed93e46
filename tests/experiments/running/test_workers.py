"""The same numbers wherever a study runs, and whatever interrupts it."""

import random
import signal
import subprocess
import sys
import time

import psutil
import pytest
from behaviours import Witness, by_user
from support import COMMAND, assert_same

from adcascade.environments import Simulation
from adcascade.environments.native import Mirror
from adcascade.experiments import Results, Scenario, run
from adcascade.experiments.running.tasks import compile_for

pytestmark = [pytest.mark.usefixtures("no_report"), pytest.mark.xdist_group("workers")]

FILES = {
    "study.toml": """
episodes = 60
epochs = 10
policies = ["mine.py:Slow", "random"]
network = { path = "net.csv", influencers = 1 }
clicks = { path = "rates.csv" }
""",
    "net.csv": "follower,followee\nb,a\nc,a\n",
    "rates.csv": "user,hats,shoes\na,0.5,0.4\nb,0.1,0.7\nc,0.3,0.3\n",
    "coin.py": "def toss(rng):\n    return int(rng.random() < 0.5)\n",
    "mine.py": """
import os, time
from adcascade.policies import Policy
from coin import toss

class Slow(Policy):
    def start(self, world, rng):
        self.rng = rng
        if path := os.environ.get("STARTED"):
            with open(path, "a") as file:
                file.write(f"{os.getpid()}\\n")
            time.sleep(0.04)

    def choose(self, user, epoch):
        return toss(self.rng)
""",
}


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "inputs").mkdir()
    for name, text in FILES.items():
        (tmp_path / "inputs" / name).write_text(text)
    return tmp_path / "inputs/study.toml"


@pytest.fixture
def unbroken(scenario):
    return run(scenario, workers=1)


@pytest.fixture
def started(tmp_path, monkeypatch, unbroken):
    """A function that lists the process of each slow episode begun so far."""
    path = tmp_path / "started"
    path.touch()
    monkeypatch.setenv("STARTED", str(path))
    return lambda: [int(pid) for pid in path.read_text().split()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_run_killed_at_random_moments_carries_on(scenario, tmp_path, unbroken, started):
    moments = random.Random(1)
    for workers, how in ((1, signal.SIGKILL), (2, signal.SIGKILL), (2, signal.SIGINT)):
        command = [*COMMAND, "run", scenario, "--out", tmp_path / "out", "--workers", str(workers)]
        goal = len(started()) + moments.randint(10, 16)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_until(lambda goal=goal: len(started()) >= goal)
            children = psutil.Process(process.pid).children()
            process.send_signal(how)
            message = process.communicate(timeout=60)[1]
        wait_until(lambda children=children: not any(map(is_alive, children)))
    assert (process.returncode, message.strip().split(".")[0]) == (130, "Interrupted")
    before = len(started())
    assert_same(run(scenario, tmp_path / "out", workers=2), unbroken)
    assert len(started()) - before < 60
    assert_same(Results.load(tmp_path / "out"), unbroken)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning:distributed")
def test_a_dask_cluster_with_no_shared_disk_that_loses_a_worker(
    scenario, tmp_path, unbroken, started
):
    distributed = pytest.importorskip("distributed")
    from concurrent.futures import ThreadPoolExecutor

    loaded = Scenario.load(scenario)
    for name in ("mine.py", "coin.py"):
        scenario.with_name(name).unlink()
    with distributed.LocalCluster(0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in "ab"]
        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            scenario.with_name("net.csv").unlink()
            with ThreadPoolExecutor() as background:
                study = background.submit(run, loaded, scheduler=cluster.scheduler_address)
                wait_until(lambda: len(set(started())) == 2 or study.done())
                workers[0].kill()
                assert not study.done()
                assert_same(study.result(timeout=120), unbroken)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.parametrize(
    "tables",
    [
        {"cascade": {"hops": "all", "chance": "shared"}},
        {"schedule": {"budget": 3, "learn_every": 4}},
        {"network": {"followers": 20_000}, "ads": 3},
    ],
)
def test_the_code_that_is_compiled_ahead_is_the_code_that_episodes_run(tables, monkeypatch):
    (cell,), compiled = Scenario(epochs=5, policies=["random"], **tables).cells, []
    monkeypatch.setattr(Simulation, "prepare", lambda self: compiled.append(self._scheduler))
    compile_for([cell], 0)
    Simulation(cell.point.setting.episode(), cell.policy.make()).prepare()
    ahead, real = (Mirror(scheduler)._root.description({}) for scheduler in compiled)
    assert ahead == real


def test_logs_features_and_measures_travel(tmp_path):
    (tmp_path / "log.csv").write_text("user,ad,impressions,clicks\n1,hats,9,2\n2,shoes,9,5\n")
    (tmp_path / "ads.csv").write_text("ad,price\nhats,3\nshoes,5\n")
    tables = {"clicks": {"kind": "log", "path": "log.csv"}, "history": "log.csv"}
    tables |= {"features": {"ads": "ads.csv"}, "measures": [{"name": by_user, "weight": 3}]}
    scenario = Scenario(tmp_path, epochs=9, episodes=4, policies=[Witness], **tables)
    assert_same(run(scenario, workers=1), run(scenario, workers=2))
