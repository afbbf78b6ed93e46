import os
import subprocess
import sys

import numba
import pytest

from adcascade.environments.native.caching import cached


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Calls a function as a new process would, and tells whether the cache served it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def run():
        function = cached(lambda n: n + 1, "version")
        assert function(1) == 2
        return bool(function.stats.cache_hits)

    return run


def flip_a_bit(content):
    at = content.index(b"ELF") + 200 if b"ELF" in content else len(content) // 2
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [("nbi", lambda content: b""), ("nbc", lambda content: content[:99]), ("nbc", flip_a_bit)],
)
def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path, suffix, damage):
    assert [run(), run()] == [False, True]
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [False, True]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_cannot_be_written_only_costs_time(run, tmp_path, suffix):
    run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()
    assert [run(), run()] == [False, False]


def test_without_the_jit_the_package_imports_and_a_run_says_why_it_cannot_start():
    script = (
        "from adcascade.environments import Setting, Simulation\n"
        "from adcascade.policies import Random\n"
        "print('imported')\n"
        "Simulation(Setting.of().episode(), Random()).advance()"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "imported\n"
    assert "cannot run with NUMBA_DISABLE_JIT; unset it" in done.stderr.splitlines()[-1]
