"""UCB-UW on the ads paper's star, as a capable user would write it without adcascade.

Each function takes rates of shape (episodes, users, ads), user 0 being the influencer, and returns
how often each user was shown each ad. They count no regret as they go, which favours them.
"""

import math

import mesa
import numba
import numpy as np

UNTRIED = np.float32(1e9)


@numba.njit(fastmath={"contract", "nnan", "ninf"}, error_model="numpy", inline="always")
def _credit(count, earned, average, radius, user, ad, reward):
    count[user, ad] += 1
    earned[user, ad] += reward
    average[user, ad] = earned[user, ad] / count[user, ad]
    radius[user, ad] = np.float32(1) / np.sqrt(count[user, ad])


@numba.njit(fastmath={"contract", "nnan", "ninf"}, error_model="numpy", inline="always")
def _choose(average, radius, user, optimism, index, order):
    greatest = np.int32(0)
    for ad in range(len(index)):
        index[ad] = average[user, ad] + optimism * radius[user, ad]
    for ad in range(len(index)):
        greatest = max(greatest, order[ad])
    chosen = 0
    while order[chosen] != greatest:
        chosen += 1
    return chosen


@numba.njit(fastmath={"contract", "nnan", "ninf"}, error_model="numpy")
def plain_numba(rates, epochs, rng):
    shows = np.zeros(rates.shape, np.float32)
    _, users, ads = rates.shape
    index = np.empty(ads, np.float32)
    order = index.view(np.int32)  # An integer maximum vectorises, and orders these floats too.
    for episode in range(len(rates)):
        rate = rates[episode]
        count, earned, radius = np.zeros_like(rate), np.zeros_like(rate), np.zeros_like(rate)
        average = np.full_like(rate, UNTRIED)
        for epoch in range(1, epochs + 1):
            optimism = np.float32(math.sqrt(math.log(epoch)))
            for user in range(users - 1, -1, -1):
                chosen = _choose(average, radius, user, optimism, index, order)
                shows[episode, user, chosen] += 1
                reward = np.float32(rng.random() < rate[user, chosen])
                if user == 0 and reward:
                    for follower in range(1, users):
                        also = np.float32(rng.random() < rate[follower, chosen])
                        _credit(count, earned, average, radius, follower, chosen, also)
                        reward += also
                _credit(count, earned, average, radius, user, chosen, reward)
    return shows


@numba.njit(fastmath={"contract", "nnan", "ninf"}, error_model="numpy")
def epoch_on_graph(rate, tables, offsets, followers, turns, epoch, rng):
    """`plain_numba` on any graph. It returns the number of observations, direct and cascaded."""
    count, earned, average, radius, shows = tables
    index = np.empty(rate.shape[1], np.float32)
    order, observations = index.view(np.int32), 0
    has_followers = offsets[1:] > offsets[:-1]
    optimism = np.float32(math.sqrt(math.log(epoch)))
    for users in turns:
        for place in range(1, len(users)):
            swap = int(rng.random() * (place + 1))
            users[place], users[swap] = users[swap], users[place]
        for user in users:
            chosen = _choose(average, radius, user, optimism, index, order)
            shows[user, chosen] += 1
            reward = np.float32(rng.random() < rate[user, chosen])
            if reward:
                for edge in range(offsets[user], offsets[user + 1]):
                    follower = followers[edge]
                    also = np.float32(rng.random() < rate[follower, chosen])
                    if not has_followers[follower]:
                        _credit(count, earned, average, radius, follower, chosen, also)
                    reward += also
                observations += offsets[user + 1] - offsets[user]
            _credit(count, earned, average, radius, user, chosen, reward)
        observations += len(users)
    return observations


def batched_numpy(rates, epochs, rng):
    episodes, users, ads = rates.shape
    rate = rates.reshape(-1)
    count, earned, radius, shows, index = np.zeros((5, rate.size), np.float32)
    average = np.full_like(rate, UNTRIED)
    row_starts = ads * np.arange(episodes * users).reshape(episodes, users)

    def toss(cells):
        return (rng.random(cells.shape, np.float32) < rate.take(cells)).astype(np.float32)

    def credit(cells, rewards):
        counts, sums = count.take(cells) + 1, earned.take(cells) + rewards
        count[cells], earned[cells] = counts, sums
        average[cells], radius[cells] = sums / counts, 1 / np.sqrt(counts)

    for epoch in range(1, epochs + 1):
        np.multiply(radius, np.float32(math.sqrt(math.log(epoch))), out=index)
        index += average
        chosen = index.reshape(rates.shape).argmax(axis=2)
        direct = row_starts + chosen
        shows[direct] += 1
        rewards = toss(direct)
        spreading = np.flatnonzero(rewards[:, 0])
        cascaded = row_starts[spreading, 1:] + chosen[spreading, :1]
        echoes = toss(cascaded)
        rewards[spreading, 0] += echoes.sum(axis=1)
        credit(direct, rewards)
        credit(cascaded, echoes)
    return shows.reshape(rates.shape)


class Viewer(mesa.Agent):
    def __init__(self, model, rates):
        super().__init__(model)
        self.rates = rates
        self.audience = ()
        self.count, self.average, self.shows = np.zeros((3, len(rates)))

    def choose(self, log_epoch):
        ad = (self.average + np.sqrt(log_epoch / np.maximum(self.count, 1e-300))).argmax()
        self.shows[ad] += 1
        self.watch(ad)

    def watch(self, ad):
        reward = int(self.random.random() < self.rates[ad])
        for viewer in self.audience if reward else ():
            reward += viewer.watch(ad)
        self.count[ad] += 1
        self.average[ad] += (reward - self.average[ad]) / self.count[ad]
        return reward


class TiredViewer(Viewer):
    """With the behaviour of the manual's `Tired`. It works out only the rate that it needs."""

    def __init__(self, model, rates, wear=0.02):
        super().__init__(model, rates)
        self.wear = wear
        self.interest = np.ones(len(rates))

    def watch(self, ad):
        reward = int(self.random.random() < self.rates[ad] * self.interest[ad])
        self.interest[ad] *= 1 - self.wear
        for viewer in self.audience if reward else ():
            reward += viewer.watch(ad)
        self.count[ad] += 1
        self.average[ad] += (reward - self.average[ad]) / self.count[ad]
        return reward


class RecoveringViewer(Viewer):
    """With the behaviour of the fatigue example. It works out only the rate that it needs."""

    def __init__(self, model, rates, wear=0.02, recovery=0.005):
        super().__init__(model, rates)
        self.wear, self.recovery = wear, recovery
        self.boredom = np.zeros(len(rates))

    def step(self):
        self.boredom *= 1 - self.recovery

    def watch(self, ad):
        freshness = 1 - self.boredom[ad]
        reward = int(self.random.random() < self.rates[ad] * freshness)
        self.boredom[ad] += self.wear * freshness
        for viewer in self.audience if reward else ():
            reward += viewer.watch(ad)
        self.count[ad] += 1
        self.average[ad] += (reward - self.average[ad]) / self.count[ad]
        return reward


def idiomatic_mesa(rates, epochs, rng, kind=Viewer):
    shows = []
    for table in rates:
        model = mesa.Model(rng=int(rng.integers(2**32)))
        influencer, *followers = (kind(model, row) for row in table)
        influencer.audience = followers
        crowd = model.agents.select(lambda viewer: not viewer.audience)
        for epoch in range(1, epochs + 1):
            if kind.step is not mesa.Agent.step:
                model.agents.do("step")
            log_epoch = math.log(epoch) or 1e-12
            crowd.shuffle_do("choose", log_epoch)
            influencer.choose(log_epoch)
        shows.append([viewer.shows for viewer in (influencer, *followers)])
    return np.array(shows)
