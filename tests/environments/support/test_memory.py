import subprocess
import sys

import psutil
import pytest

from adcascade.environments.support import memory


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "resident"),
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("3:cpu:/x\n4:memory:/job/step", "memory/job", "memory.limit_in_bytes", "total_rss"),
        ("0::/docker/unmounted", "", "memory.max", "anon"),
    ],
)
def test_a_control_groups_limit_counts(membership, folder, limit, resident, tmp_path, monkeypatch):
    (tmp_path / "cgroup").write_text(membership)
    for group, size in ((tmp_path / folder / "step", "max"), (tmp_path / folder, "5000")):
        group.mkdir(parents=True, exist_ok=True)
        (group / limit).write_text(f"{size}\n")
        (group / "memory.stat").write_text(f"file 3000\n{resident} 1000\n")
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    assert list(memory._free_in_control_groups()) == [4000]
    assert memory.available_bytes() < psutil.Process().memory_info().rss + 50e6


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="it needs a cap on memory")
def test_absurd_worlds_are_refused_under_a_cap_on_memory():
    script = """
import psutil
from adcascade.experiments import Scenario
process = psutil.Process()
process.rlimit(psutil.RLIMIT_AS, [process.memory_info().vms + 6 * 10**8] * 2)
for network in ({"followers": 10**6}, {"generator": "barbell_graph", "args": [30000, 1]}):
    try:
        Scenario(network=network)
    except ValueError as error:
        print(error)
"""
    star, barbell = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "GB is free" in star
    assert "was stopped; lower args" in barbell
