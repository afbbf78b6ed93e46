import pytest
from support import simulate

from adcascade.environments.engine import lookout
from adcascade.policies import POLICIES

NETWORK = {"kind": "scale-free", "users": 400, "follows": 10, "influencers": 3}


@pytest.mark.parametrize(
    ("name", "schedule"), [("epsilon-greedy-lp", {}), ("ucb-uw", {"budget": 99, "delay": 2})]
)
def test_looking_ahead_changes_no_result(name, schedule, monkeypatch):
    plain = simulate(POLICIES[name](), network=NETWORK, ads=9, epochs=30, schedule=schedule)
    monkeypatch.setattr(lookout, "MANY_USERS", 0)
    ahead = simulate(POLICIES[name](), network=NETWORK, ads=9, epochs=30, schedule=schedule)
    assert plain.prepare().version != ahead.prepare().version
    assert (ahead.ledger.regret == plain.ledger.regret).all()
    assert (ahead.policy.estimates() == plain.policy.estimates()).all()
