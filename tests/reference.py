"""The model as its manual states it, in the plainest Python. It shares no code with the engine."""

from collections import Counter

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

    def observe(self, *outcome):
        self.held.append((self.epoch, outcome))

    def __getattr__(self, name):
        return getattr(self.policy, name)


class Reference:
    """The first episode of a setting, which gives the graph, the rates and the events."""

    def __init__(self, setting):
        self.setting, self.episode = setting, setting.episode()
        self.rates, self.active = self.episode.rates, self.episode.active
        graph = self.episode.network.to_networkx()
        number = {name: user for user, name in enumerate(graph)}
        self.influencers = [number[name] for name, role in graph.nodes("influencer") if role]
        self.others = [user for user in number.values() if user not in self.influencers]
        self.hops = len(graph) if setting.cascade.hops == "all" else setting.cascade.hops

        def chance(followed, follower):
            if setting.cascade.chance == "weights":
                return graph[followed][follower]["weight"]
            if setting.cascade.chance == "shared":
                return 1 / graph.in_degree(follower)
            return setting.cascade.chance

        self.edges = [{number[fan]: chance(name, fan) for fan in graph[name]} for name in graph]
        self.sums, self.views, self.known = Counter(), [], {}

    def values(self, user):
        if user not in self.known:
            gain = 1 + self.expected_clicks({user}, [(user, fan, 1) for fan in self.edges[user]])
            self.known[user] = self.rates[user] * gain
        return self.known[user]

    def expected_clicks(self, seen, tries):
        """By enumeration: the first of `tries` misses, is ignored, or is clicked."""
        if not tries:
            return 0
        (source, user, depth), *rest = tries
        if user in seen or not self.active[user] or depth > self.hops:
            return self.expected_clicks(seen, rest)
        chance, rate = self.edges[source][user], self.rates[user]
        onwards = [(user, fan, depth + 1) for fan in self.edges[user]]
        clicked = 1 + self.expected_clicks(seen | {user}, rest + onwards)
        ignored = self.expected_clicks(seen | {user}, rest)
        missed = self.expected_clicks(seen, rest) if chance < 1 else 0
        return chance * (rate * clicked + (1 - rate) * ignored) + (1 - chance) * missed

    def run(self, policy):
        schedule = self.setting.schedule
        policy = Late(policy, schedule) if schedule.delay or schedule.learn_every else policy
        for epoch in range(1, self.setting.epochs + 1):
            if self.episode.apply_events(epoch):
                self.known.clear()
            policy.begin_epoch(epoch)
            key = wyrand(self.episode.keys.order, epoch)
            share = int(schedule.audience_share * len(self.others) + draw(key, -1))
            order = shuffled(self.others, key)[:share]
            if epoch % schedule.influencers_every == 0:
                order += shuffled(self.influencers, ~key)
            order = [user for user in order if self.active[user]]
            for user in order if schedule.budget is None else self.bought(order, policy, epoch):
                self.serve(user, policy, epoch)
        return self.sums

    def bought(self, order, policy, epoch):
        schedule, key = self.setting.schedule, wyrand(self.episode.keys.budget, epoch)
        paying = [u for u in order if u in self.others or schedule.budget_covers == "everyone"]
        cost = {user: 1 + schedule.cost_per_follower * len(self.edges[user]) for user in paying}
        best = {user: max(self.values(user)) for user in paying}
        priority = getattr(policy, "priority", lambda user, epoch: 0)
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
        ad = policy.choose(user, epoch)
        sums["impressions"] += 1
        sums["oracle_clicks"] += max(values)
        sums["full_regret"] += max(values) - values[ad]
        sums["influencer_regret"] += (max(values) - values[ad]) * (user in self.influencers)

        for other in self.revealed(epoch, ad):
            side_key = wyrand(wyrand(keys.side_clicks, epoch), user)
            would = bool(draw(side_key, other) < self.rates[user, other])
            policy.observe(user, other, would, SIDE, int(would))
        key = wyrand(keys.clicks, epoch)
        clicked = bool(draw(key, user) < self.rates[user, ad])
        further = self.cascade(user, ad, policy, wyrand(key, ~user)) if clicked else 0
        policy.observe(user, ad, clicked, DIRECT, clicked + further)
        sums["clicks"] += clicked + further
        sums["cascade_clicks"] += further

    def cascade(self, starter, ad, policy, key):
        seen, level, clicks = {starter}, [starter], 0
        for depth in range(1, self.hops + 1):
            sources, level = level, []
            for source in sources:
                for place, (user, chance) in enumerate(self.edges[source].items()):
                    is_reached = coin(wyrand(key, ~source), place, chance)
                    if is_reached and self.active[user] and user not in seen:
                        seen.add(user)
                        clicked = bool(draw(key, user) < self.rates[user, ad])
                        policy.observe(user, ad, clicked, CASCADE, int(clicked))
                        self.views.append((user, source, depth, clicked))
                        level += [user] * clicked
            clicks += len(level)
        return clicks

    def revealed(self, epoch, ad):
        feedback = self.setting.feedback
        others = [other for other in range(self.setting.ads) if other != ad]
        if feedback.kind == "none":
            return []
        if feedback.kind == "fixed":
            pairs = {(int(a), int(b)) for a, b in feedback.edges}
            pairs |= set() if feedback.directed else {(b, a) for a, b in pairs}
            return [other for other in others if (ad, other) in pairs]
        key = wyrand(self.episode.keys.feedback, epoch)
        r = draw(key, -1) if feedback.r == "uniform" else feedback.r
        return [other for other in others if draw(key, max(ad, other) * HALF + min(ad, other)) < r]
