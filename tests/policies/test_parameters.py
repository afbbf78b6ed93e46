from dataclasses import dataclass

import pytest
from support import simulate, totals

from adcascade.environments import InputError
from adcascade.experiments import Scenario
from adcascade.policies import UCBUserWise


def test_a_parameter_is_checked_until_the_policy_starts_and_then_read_only():
    policy = UCBUserWise()
    policy.reward = "CLICK"
    with pytest.raises(InputError, match="exploration = -1 is impossible"):
        policy.exploration = -1
    assert vars(policy) == {"reward": "click", "exploration": 1}
    simulate(policy, epochs=1)
    with pytest.raises(AttributeError, match="read-only once the policy has started"):
        policy.reward = "cascade"


def test_a_built_in_policys_method_is_read_only():
    with pytest.raises(AttributeError, match="choose is read-only; make a new UCBUserWise"):
        UCBUserWise().choose = lambda user, epoch: 0


def test_a_subclass_can_vary_a_parameter():
    class Timid(UCBUserWise):
        def begin_epoch(self, epoch):
            self.exploration = 0.0
            super().begin_epoch(epoch)

    world = {"network": {"followers": 3}, "ads": 4, "epochs": 40}
    assert totals(simulate(Timid(), **world)) == totals(
        simulate(UCBUserWise(exploration=0), **world)
    )


def test_a_subclass_can_give_another_default_which_is_checked():
    class Bold(UCBUserWise):
        exploration = 9

    class Impossible(Bold):
        exploration = -1

    assert (Bold().exploration, Bold(exploration=2).exploration) == (9, 2)
    with pytest.raises(InputError, match="exploration = -1 is impossible"):
        Impossible()


def test_a_subclasss_own_parameter_can_be_swept():
    class Boosted(UCBUserWise):
        def __init__(self, boost=1):
            super().__init__(exploration=2 * boost)

    scenario = Scenario(policies=[Boosted], sweep={"policies.Boosted.boost": [1, 2]})
    assert [cell.policy.make().exploration for cell in scenario.cells] == [2, 4]


def test_what_a_subclass_sets_before_the_built_in_init_is_kept():
    class Early(UCBUserWise):
        def __init__(self):
            self.boost, self.exploration = 2, 0.4
            super().__init__()

    assert vars(Early()) == {"reward": "cascade", "exploration": 0.4, "boost": 2}


def test_a_dataclass_subclasss_parameters_are_checked():
    @dataclass
    class Extended(UCBUserWise):
        extra: int = 3

    assert Extended(reward="Click").reward == "click"
    with pytest.raises(InputError, match="exploration = -1 is impossible"):
        Extended(exploration=-1)


def test_a_mistyped_attribute_is_refused():
    policy = UCBUserWise()
    policy.exploraton = 3
    with pytest.raises(InputError, match="exploraton"):
        Scenario(policies=[policy])
