"""The model as its manual states it, in the plainest Python. It shares no code with the engine."""

from collections import Counter

DIRECT, CASCADE, SIDE = 0, 1, 2
WORD = 2**64


def wyrand(key, place):
    state = (key + place * 0x2D358DCCAA6C78A5) % WORD
    high, low = divmod(state * (state ^ 0x8BB84B93962EACC9), WORD)
    return high ^ low


def draw(key, place):
    return wyrand(key, place) % 2**53 / 2**53


def shuffled(users, key):
    order = []
    for index, user in enumerate(users):
        swap = wyrand(key, index) * (index + 1) // WORD
        order.append(user)
        order[index], order[swap] = order[swap], user
    return order


def run(setting, policy):
    """The totals of the first episode, which gives the graph, the rates and the events."""
    episode = setting.episode()
    world, keys, rates, active = episode.world, episode.keys, episode.rates, episode.active
    graph = episode.network.to_networkx()
    number = {name: user for user, name in enumerate(graph)}
    influencers = [number[name] for name, role in graph.nodes("influencer") if role]
    others = [user for user in number.values() if user not in influencers]
    sums = Counter()
    for epoch in range(1, world.epochs + 1):
        episode.apply_events(epoch)
        key = wyrand(keys.order, epoch)
        order = shuffled(others, key)[: int(world.audience_share * len(others) + draw(key, -1))]
        if epoch % world.influencers_every == 0:
            order += shuffled(influencers, ~key)
        for user in filter(active.__getitem__, order):
            followers = [number[name] for name in graph[episode.network.ids[user]]]
            followers = [follower for follower in followers if active[follower]]
            values = rates[user] * (1 + sum(rates[follower] for follower in followers))
            ad = policy.choose(user, epoch)
            sums["impressions"] += 1
            sums["oracle_clicks"] += max(values)
            sums["full_regret"] += max(values) - values[ad]
            sums["influencer_regret"] += (max(values) - values[ad]) * (user in influencers)

            for other in revealed(setting.feedback, episode, epoch, ad):
                side_key = wyrand(wyrand(keys.side_clicks, epoch), user)
                would = bool(draw(side_key, other) < rates[user, other])
                policy.observe(user, other, would, SIDE, int(would))
            key = wyrand(keys.clicks, epoch)
            clicked = bool(draw(key, user) < rates[user, ad])
            reward = int(clicked)
            for follower in followers if clicked else []:
                also = bool(draw(wyrand(key, ~user), follower) < rates[follower, ad])
                policy.observe(follower, ad, also, CASCADE, int(also))
                reward += also
            policy.observe(user, ad, clicked, DIRECT, reward)
            sums["clicks"] += reward
            sums["cascade_clicks"] += reward - clicked
    return sums


def revealed(feedback, episode, epoch, ad):
    others = [other for other in range(episode.world.ads) if other != ad]
    if feedback.kind == "none":
        return []
    if feedback.kind == "fixed":
        pairs = {(int(a), int(b)) for a, b in feedback.edges}
        pairs |= set() if feedback.directed else {(b, a) for a, b in pairs}
        return [other for other in others if (ad, other) in pairs]
    key = wyrand(episode.keys.feedback, epoch)
    r = draw(key, -1) if feedback.r == "uniform" else feedback.r
    return [other for other in others if draw(key, max(ad, other) * 2**32 + min(ad, other)) < r]
