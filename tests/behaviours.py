"""What a user might bring to a scenario: functions, policies, agents and a model."""

import zlib
from functools import partial

import networkx as nx
import numpy as np
from reference import Person

from adcascade.agents import AdNetworkModel, User, compiled
from adcascade.policies import Policy


def ring(rng, users):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(users))
    for user in range(users):
        for other in ((user + 1) % users, int(rng.integers(users))):
            graph.add_edge(user, other, weight=rng.choice([0.3, 1.0]), trust=1, odds=0.5)
    return graph


def rates(network, ads, rng, described=False):
    table = rng.random((network.users, ads))
    features = {"ad_features": np.eye(ads), "user_features": np.ones((network.users, 1))}
    return {"rates": table, **features} if described else table


def dim(scene, rng, by):
    scene.rates *= by * rng.random()
    scene.active = scene.network.follower_counts[scene.users] != scene.epoch % 3


def by_user(state, weight):
    weights = weight ** np.arange(state.world.users)
    return {
        "worst_regret": state.regret.max(),
        "own_impressions": state.impressions @ weights,
        "own_clicks": state.clicks @ weights,
        "first_rates": state.rates[0].sum(),
    }


class Witness(Policy):
    """Each choice depends on all that it has been told, and on the order of that."""

    pools_users = True

    def start(self, world, rng):
        self.world, self.told = world, [rng.random()]
        self.told.append((world.ad_features.tolist(), world.user_features.tolist()))

    def recall(self, history):
        self.told.append(history.strangers.tolist())
        super().recall(history)

    def begin_epoch(self, epoch):
        self.told.append(epoch)

    def choose(self, user, epoch):
        self.told.append((user, epoch))
        return self.measures()["digest"] % self.world.ads

    def observe(self, *outcome):
        self.told.append(tuple(map(int, outcome)))

    def measures(self):
        return {"digest": zlib.crc32(repr(self.told).encode())}


class BiddingWitness(Witness):
    def priority(self, user, epoch):
        return (user * epoch + len(self.told)) % 4 - 1


# Habits of agents, for a Mesa `User` and for the reference's `Person` alike.


class Habits:
    def __init__(self, model, patience=4, weighs=False):
        super().__init__(model)
        self.patience, self.weighs = patience, weighs
        self.interest = np.ones(len(model.ads))


class Tires:
    def click_rates(self):
        return self.rates * self.interest


class Picks:
    def shares(self, ad):
        return self.interest[ad] / (1 + (ad + self.number) % 2)


class Reacts:
    def on_impression(self, ad, clicked, source):
        self.interest[ad] *= 0.9
        self.patience -= not clicked
        if source is not None and not clicked and self.patience % 2:
            self.unfollow(source)
        if self.patience < 0 and self.number % 2:
            self.remove()


class Wanders:
    def step(self):
        epoch = self.model.epoch
        self.interest[epoch % len(self.interest)] = 1.0
        other = self.model.users[(self.number + epoch) % len(self.model.users)]
        if other.number != self.number and (epoch + self.number) % 3 == 0:
            if len(self.following) > 1:
                self.unfollow(self.following[0])
            elif self.weighs:
                self.follow(other, 0.5)
            else:
                self.follow(other)
        if self.number == 2 and epoch == self.patience + 3:
            self.remove()


HABITS = (Tires, Picks, Reacts, Wanders)


def user_class(habits):
    return type("Someone", (*habits, Habits, User), {})


@compiled
class Everything(*HABITS, Habits, User):
    pass


def person_like(cls, parameters):
    """What makes the reference's twin of such an agent."""
    habits = [base for base in cls.__mro__ if base in (*HABITS, Habits)]
    return partial(type("Twin", (*habits, Person), {}), **parameters)


class Stopping(AdNetworkModel):
    def __init__(self, enough, **kwargs):
        super().__init__(**kwargs)
        self.enough = enough

    def step(self):
        super().step()
        self.running = self.clicks < self.enough
