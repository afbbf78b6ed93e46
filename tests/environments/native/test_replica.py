import numpy as np
import pytest
from support import simulate, totals

from adcascade.environments import Setting, Simulation
from adcascade.environments.support.readonly import read_only
from adcascade.policies import UCBUserWise

TABLES = {"network": {"followers": 3}, "ads": 9, "epochs": 30}


def scheduler(**tables):
    return Simulation(Setting.of(**TABLES | tables).episode(), UCBUserWise())._scheduler


@pytest.fixture(scope="module")
def pattern():
    return (
        Simulation(Setting.of(**TABLES).episode(), UCBUserWise())
        .prepare()
        .mirror.pattern("run", 0, 0)
    )


def test_a_replica_gives_what_a_mirror_does_in_a_world_of_another_size():
    simulate(UCBUserWise(), **TABLES)
    tables = {"network": {"followers": 5}, "ads": 20, "epochs": 50}
    copied = simulate(UCBUserWise(), 1, **tables)
    mirrored = Simulation(Setting.of(**tables).episode(1), UCBUserWise())
    mirrored.advance(50)
    assert copied._machine is None
    assert totals(copied) == totals(mirrored)
    assert copied.policy.scale == mirrored.policy.scale > 0
    assert copied.ledger.checkpoints_passed == 50


@pytest.mark.parametrize(
    "change",
    [
        lambda s: setattr(s, "choices", s.choices.astype(np.int64)),
        lambda s: setattr(s, "choices", s.choices[::2]),
        lambda s: setattr(s, "choices", s.choices[None]),
        lambda s: setattr(s, "ads", 9.0),
        lambda s: setattr(s, "ads", 2**70),
        lambda s: delattr(s, "ads"),
        lambda s: setattr(s, "choices", s.choices.astype(">u4")),
        lambda s: setattr(s, "choices", s.choices.astype(np.int32)),
        lambda s: setattr(s, "choices", read_only(s.choices)),
        lambda s: setattr(s.spread, "lookout", type(s.lookout)()),
        lambda s: setattr(s.policy, "bounds", scheduler().policy.bounds),
        lambda s: setattr(s, "spread", scheduler(cascade={"chance": 0.5}).spread),
        lambda s: vars(s).clear(),
    ],
)
def test_objects_that_are_built_otherwise_get_no_replica(pattern, change):
    target = scheduler()
    assert pattern.replica(target)
    change(target)
    assert pattern.replica(target) is None


def test_a_replica_reads_and_writes_numpy_numbers():
    tables = {"network": {"kind": "scale-free", "users": 30}, "cascade": {"hops": 2}, "epochs": 30}
    simulate(UCBUserWise(), **TABLES | tables)
    copied = simulate(UCBUserWise(), 1, **TABLES | tables)
    mirrored = Simulation(Setting.of(**TABLES | tables).episode(1), UCBUserWise())
    mirrored.advance(30)
    assert copied._machine is None
    waves = [simulation._scheduler.spread.wave for simulation in (copied, mirrored)]
    assert len({(wave.number, wave.end, type(wave.end)) for wave in waves}) == 1
