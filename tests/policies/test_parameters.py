import pytest
from support import simulate, totals

from adcascade.policies import UCBUserWise


def test_a_built_in_policys_parameter_is_read_only():
    with pytest.raises(AttributeError, match="reward is read-only; pass it to a new UCBUserWise"):
        UCBUserWise().reward = "click"


def test_a_subclass_can_vary_a_parameter():
    class Timid(UCBUserWise):
        def begin_epoch(self, epoch):
            self.exploration = 0.0
            super().begin_epoch(epoch)

    world = {"network": {"followers": 3}, "ads": 4, "epochs": 40}
    assert totals(simulate(Timid(), **world)) == totals(
        simulate(UCBUserWise(exploration=0), **world)
    )
