"""The model as its manual states it, in the plainest Python. It shares no code with the engine.

It takes from the product only what an episode draws: the graph, the rates, and what events do.
"""

from collections import Counter

import networkx as nx
import numpy as np

from adcascade.environments import Network

DIRECT, CASCADE, SIDE = 0, 1, 2
WORD, HALF = 2**64, 2**32


def wyrand(key, place):
    state = (key + place * 0x2D358DCCAA6C78A5) % WORD
    high, low = divmod(state * (state ^ 0x8BB84B93962EACC9), WORD)
    return high ^ low


def draw(key, place):
    return wyrand(key, place) % 2**53 / 2**53


def coin(key, place, chance):
    mixed = (place * 0x9E3779B9 + key) % HALF
    mixed = (mixed ^ mixed >> 16) * 0x21F0AAAD % HALF
    mixed = ((mixed ^ mixed >> 15) + key // HALF) * 0x735A2D97 % HALF
    return (mixed ^ mixed >> 15) // 2 < round(chance * 2**31)


def shuffled(users, key):
    order = []
    for index, user in enumerate(users):
        swap = wyrand(key, index) * (index + 1) // WORD
        order.append(user)
        order[index], order[swap] = order[swap], user
    return order


class Late:
    def __init__(self, policy, schedule):
        self.policy, self.schedule, self.held = policy, schedule, []

    def begin_epoch(self, epoch):
        self.epoch = epoch
        if (epoch - 1) % (self.schedule.learn_every or 1) == 0:
            while self.held and self.held[0][0] + self.schedule.delay <= epoch:
                self.policy.observe(*self.held.pop(0)[1])
        self.policy.begin_epoch(epoch)

    def observe(self, *outcome):
        self.held.append((self.epoch, outcome))

    def __getattr__(self, name):
        return getattr(self.policy, name)


class Person:
    """What the manual says of a `User`, without Mesa."""

    def __init__(self, model):
        self.model, self.number, self.has_left = model, len(model.users), False

    @property
    def rates(self):
        return self.model.episode.rates[self.number]

    @property
    def following(self):
        present = (user for user in self.model.users if not user.has_left)
        return [user for user in present if self.number in self.model.weights[user.number]]

    def click_rates(self):
        return self.rates

    def shares(self, ad):
        return 1

    def on_impression(self, ad, clicked, source):
        pass

    def step(self):
        pass

    def follow(self, other, weight=1.0):
        self.model.follows.append((other.number, self.number, weight))

    def unfollow(self, other):
        self.model.follows.append((other.number, self.number, None))

    def remove(self):
        self.has_left = True


class Reference:
    """An episode of a setting. `others` and `influencers` each make a `Person` from it."""

    def __init__(self, setting, episode=0, others=Person, influencers=Person):
        self.setting, self.episode = setting, setting.episode(episode)
        graph = nx.convert_node_labels_to_integers(self.episode.network.to_networkx())
        self.influencers = [user for user, role in graph.nodes("influencer") if role]
        self.others = [user for user in graph if user not in self.influencers]
        self.hops = len(graph) if setting.cascade.hops == "all" else setting.cascade.hops
        self.weights = [{fan: graph[u][fan].get("weight", 1) for fan in graph[u]} for u in graph]
        self.ads, self.users, self.follows = setting.ad_names, [], []
        for user in graph:
            self.users.append((influencers if user in self.influencers else others)(self))
        self.sums, self.regret, self.log = Counter(), Counter(), []
        self.set_chances()

    def set_chances(self):
        def chance(weight, follower):
            if self.setting.cascade.chance == "weights":
                return weight
            if self.setting.cascade.chance == "shared":
                return 1 / sum(follower in fans for fans in self.weights)
            return self.setting.cascade.chance

        self.edges = [
            {fan: chance(fans[fan], fan) for fan in sorted(fans)} for fans in self.weights
        ]

    def take_follows(self):
        if not self.follows:
            return
        for followed, follower, weight in self.follows:
            self.weights[followed].pop(follower, None)
            self.weights[followed] |= {} if weight is None else {follower: weight}
        self.follows.clear()
        self.set_chances()
        rows = [(user, *edge) for user, fans in enumerate(self.weights) for edge in fans.items()]
        *ends, weights = np.reshape(rows, (-1, 3)).T
        ids = self.episode.network.ids
        network = Network.from_edges(ids, *np.array(ends, int), "influences", weights)
        self.episode.network = network.with_influencers([ids[user] for user in self.influencers])

    def is_there(self, user):
        return self.episode.active[user] and not self.users[user].has_left

    def rates(self, user):
        return self.users[user].click_rates()

    def shares(self, user):
        return np.array([self.users[user].shares(ad) for ad in range(len(self.ads))])

    def values(self, user):
        further = self.expected_clicks({user}, [(user, fan, 1) for fan in self.edges[user]])
        return self.rates(user) * (1 + self.shares(user) * further)

    def expected_clicks(self, seen, tries):
        """By enumeration: the first of `tries` misses, stops at its viewer, or is passed on."""
        if not tries:
            return 0
        (source, user, depth), *rest = tries
        if user in seen or not self.is_there(user) or depth > self.hops:
            return self.expected_clicks(seen, rest)
        chance, rate = self.edges[source][user], self.rates(user)
        clicks = stopped = self.expected_clicks(seen | {user}, rest)
        if depth < self.hops and (fans := self.edges[user].keys() - seen):
            onwards = [(user, fan, depth + 1) for fan in fans]
            passed = self.expected_clicks(seen | {user}, rest + onwards)
            clicks = stopped + rate * self.shares(user) * (passed - stopped)
        missed = self.expected_clicks(seen, rest) if chance < 1 else 0
        return chance * (rate + clicks) + (1 - chance) * missed

    def run(self, policy, enough_clicks=np.inf):
        schedule, world = self.setting.schedule, self.episode.world
        policy.start(world, np.random.default_rng(self.episode.keys.policy))
        if world.history:
            policy.recall(world.history)
        policy = Late(policy, schedule) if schedule.delay or schedule.learn_every else policy
        for epoch in range(1, self.setting.epochs + 1):
            self.epoch = epoch
            self.run_epoch(policy, epoch)
            if self.sums["clicks"] >= enough_clicks:
                break
        return self.sums

    def run_epoch(self, policy, epoch):
        schedule, key = self.setting.schedule, wyrand(self.episode.keys.order, epoch)
        for person in self.users:
            if not person.has_left:
                person.step()
        self.episode.apply_events(epoch)
        self.announce_feedback(epoch)
        policy.begin_epoch(epoch)
        share = int(schedule.audience_share * len(self.others) + draw(key, -1))
        order = shuffled(self.others, key)[:share]
        if epoch % schedule.influencers_every == 0:
            order += shuffled(self.influencers, ~key)
        order = list(filter(self.is_there, order))
        for user in order if schedule.budget is None else self.bought(order, policy, epoch):
            if self.is_there(user):
                self.serve(user, policy, epoch)
        self.take_follows()

    def bought(self, order, policy, epoch):
        schedule, key = self.setting.schedule, wyrand(self.episode.keys.budget, epoch)
        paying = [u for u in order if u in self.others or schedule.budget_covers == "everyone"]
        cost = {user: 1 + schedule.cost_per_follower * len(self.edges[user]) for user in paying}
        best = {user: max(self.values(user)) for user in paying}
        priority = getattr(policy, "priority", None) or (lambda user, epoch: 0)
        rank = {user: (priority(user, epoch) / cost[user], draw(key, user)) for user in paying}
        left, served = schedule.budget, []
        for user in sorted(paying, key=rank.get, reverse=True):
            if cost[user] <= left:
                left -= cost[user]
                served.append(user)
        self.sums["spent"] += schedule.budget - left

        left, missed = schedule.budget, -sum(best[user] for user in served)
        if len(set(cost.values())) == 1:
            left -= left % cost[paying[0]]
        for user in sorted(paying, key=lambda user: -best[user] / cost[user]):
            missed += best[user] * min(1, left / cost[user])
            left = max(0, left - cost[user])
        self.sums["full_regret"] += missed
        self.sums["oracle_clicks"] += missed
        return [user for user in order if user in served or user not in paying]

    def serve(self, user, policy, epoch):
        keys, sums, values = self.episode.keys, self.sums, self.values(user)
        ad = int(policy.choose(user, epoch))
        sums["impressions"] += 1
        sums["oracle_clicks"] += max(values)
        self.regret[user] += max(values) - values[ad]
        sums["full_regret"] += max(values) - values[ad]
        sums["influencer_regret"] += (max(values) - values[ad]) * (user in self.influencers)

        for other in self.revealed(epoch, ad):
            side_key = wyrand(wyrand(keys.side_clicks, epoch), user)
            would = bool(draw(side_key, other) < self.rates(user)[other])
            policy.observe(user, other, would, SIDE, int(would))
        key = wyrand(keys.clicks, epoch)
        clicked, spreads = self.show(user, ad, None, 0, key)
        further = self.cascade(user, ad, policy, wyrand(key, ~user)) if spreads else 0
        policy.observe(user, ad, clicked, DIRECT, clicked + further)
        sums["clicks"] += clicked + further
        sums["cascade_clicks"] += further

    def show(self, user, ad, source, depth, key):
        """Whether the user clicks, and whether they pass that on."""
        person = self.users[user]
        clicked = bool(draw(key, user) < self.rates(user)[ad])
        spreads = clicked and bool(draw(key, HALF + user) < person.shares(ad))
        self.log.append((self.epoch, user, ad, clicked, source, depth))
        person.on_impression(ad, clicked, None if source is None else self.users[source])
        return clicked, spreads

    def cascade(self, starter, ad, policy, key):
        seen, level, clicks = {starter}, [starter], 0
        for depth in range(1, self.hops + 1):
            sources, level = level, []
            for source in sources:
                for place, (user, chance) in enumerate(self.edges[source].items()):
                    is_reached = coin(wyrand(key, ~source), place, chance)
                    if is_reached and self.is_there(user) and user not in seen:
                        seen.add(user)
                        clicked, spreads = self.show(user, ad, source, depth, key)
                        policy.observe(user, ad, clicked, CASCADE, int(clicked))
                        level += [user] * spreads
                        clicks += clicked
        return clicks

    def announce_feedback(self, epoch):
        """A policy is told the chance of a drawn graph's links, and perhaps the links."""
        feedback, known = self.setting.feedback, self.episode.world.feedback
        if feedback.kind == "random":
            key = wyrand(self.episode.keys.feedback, epoch)
            known._r[0] = draw(key, -1) if feedback.r == "uniform" else feedback.r
        for ad, links in enumerate(known.links):
            links[:] = np.isin(range(len(links)), [ad, *self.revealed(epoch, ad)])

    def revealed(self, epoch, ad):
        feedback = self.setting.feedback
        others = [other for other in range(self.setting.ads) if other != ad]
        if feedback.kind == "none":
            return []
        if feedback.kind == "fixed":
            pairs = {(self.ads.index(a), self.ads.index(b)) for a, b in feedback.edges}
            pairs |= set() if feedback.directed else {(b, a) for a, b in pairs}
            return [other for other in others if (ad, other) in pairs]
        key, r = wyrand(self.episode.keys.feedback, epoch), self.episode.world.feedback.r
        return [other for other in others if draw(key, max(ad, other) * HALF + min(ad, other)) < r]
