"""The worlds in which policies are tuned and compared, each as the keys of a scenario.

The real ones need a folder of public data, which you download yourself: `congress.edgelist`
(Fink et al., Physica A 2023), and `filmtrust-trust.txt` and `filmtrust-ratings.txt` (Guo et al.,
IJCAI 2013).
"""

import networkx as nx
import numpy as np
import pandas as pd

from adcascade.environments import Setting, Simulation
from adcascade.environments.world import NO_HORIZON
from adcascade.experiments import Scenario

REPORTED_SEED, TUNING_SEED = 1, 1000


def leaderboard(data=None):
    """By label, the bundled leaderboard's worlds, and the real ones if there is a folder."""
    tables = Scenario.load("leaderboard").as_tables()
    common = {key: tables[key] for key in ("episodes", "epochs", "ads", "network")}
    cases = tables["sweep"]["case"] + ([congress(data), *filmtrust(data)] if data else [])
    return {case.pop("label"): common | case for case in map(dict, cases)}


def trials():
    """Worlds that try one ability each."""
    star = {"episodes": 1000, "epochs": 10_000, "ads": 100, "network": {"followers": 20}}
    unlike = {"ads": 2, "clicks": np.array([[0.2, 0.9]] + [[0.2, 0.1]] * 20)}
    late = {"episodes": 200, "ads": 50, "epochs": 5000, "schedule": {"learn_every": 50}}
    some_users = {"epoch": 100, "every": 100, "kind": "redraw", "users": {"share": 0.02}}
    restless = {"ads": 5, "epochs": 3000, "clicks": "independent", "events": [some_users]}
    boost = {"epoch": 2000, "kind": "scale", "factor": 2, "ads": {"share": 0.2}}
    rising = {"episodes": 200, "ads": 20, "clicks": {"high": 0.5}, "events": [boost]}
    shifts = {"epoch": 5001, "every": 5000, "kind": "redraw"}
    faint = {
        "ads": 10,
        "epochs": 20_000,
        "clicks": {"low": 0.002, "high": 0.03},
        "events": [shifts],
    }
    pools, alike = {"kind": "communities", "influencers": 20, "followers": 60}, {"kind": by_ad}
    brief = {"episodes": 400, "epochs": 1000, "ads": 30}
    crowd = {"episodes": 150, "epochs": 1000, "network": {"followers": 60}}
    segments = {"epochs": 200, "ads": 20, "clicks": {"kind": by_segment}}
    karate = {"kind": "networkx", "generator": "karate_club_graph", "influencers": [0, 33]}
    friends = {"episodes": 300, "epochs": 2000, "ads": 20, "network": karate, "clicks": "smooth"}
    wide = {"episodes": 40, "epochs": 2000, "ads": 30, "clicks": {"kind": with_long_tails}}
    scale_free = {"kind": "scale-free", "users": 300, "follows": 3, "influencers": 3}
    return {
        "friends": friends,
        "a needle": star | {"episodes": 300, "epochs": 5000, "clicks": {"kind": with_a_needle}},
        "long tails": wide | {"network": scale_free},
        "10 followers": star | {"network": {"followers": 10}},
        "40 followers": star | {"network": {"followers": 40}},
        "5 ads, 10 followers": star | {"episodes": 2000, "ads": 5, "network": {"followers": 10}},
        "an unlike influencer": star | unlike | {"episodes": 300},
        "batches of 50": star | late,
        "an idle ad improves": star | rising,
        "no horizon": star | {"episodes": 200, "epochs": NO_HORIZON},
        "shifts at low rates": star | faint,
        "pools alike": star | {"episodes": 40, "epochs": 300, "network": pools, "clicks": alike},
        "contrarians": star | crowd | {"clicks": {"kind": with_contrarians}},
        "keen and dull users": star | brief | {"clicks": {"kind": by_keenness}},
        "users change": star | restless | {"episodes": 40, "network": {"followers": 200}},
        "segments": star | segments | {"episodes": 40, "network": {"followers": 100}},
    }


def by_ad(network, ads, rng):
    """Some ads are better than others, for everyone."""
    return rng.uniform(0.1, 0.5, ads) + rng.uniform(-0.05, 0.05, (network.users, ads))


def with_contrarians(network, ads, rng):
    """Every third follower has the opposite of the influencer's taste."""
    rates = np.tile(rng.uniform(0.1, 0.9, ads), (network.users, 1))
    rates[1::3] = 1 - rates[0]
    return rates + rng.uniform(-0.05, 0.05, rates.shape)


def by_keenness(network, ads, rng):
    return by_ad(network, ads, rng) + rng.uniform(0, 0.4, (network.users, 1))


def with_long_tails(network, ads, rng):
    """Rates near 1%, of which a few ads and a few users have many times their share."""
    logs = rng.normal(0, 1, ads) + rng.normal(0, 0.7, (network.users, 1))
    return (0.004 * np.exp(rng.normal(logs, 0.3))).clip(0, 1)


def with_a_needle(network, ads, rng):
    """One ad is ten times as good as all the others."""
    rates = np.full((network.users, ads), 0.005)
    rates[:, rng.integers(ads)] = 0.05
    return rates


def by_segment(network, ads, rng):
    """Three segments of users with a taste each. Their features say who is in which."""
    segments = rng.integers(3, size=network.users)
    rates = rng.uniform(0.1, 0.5, (3, ads))[segments]
    return {"rates": rates, "user_features": np.eye(3)[segments]}


def congress(folder):
    network = {"path": folder / "congress.edgelist", "edges": "influences", "influencers": 20}
    return {"label": "Congress", "network": network, "ads": 30, "epochs": 2000, "episodes": 10}


def filmtrust(folder):
    """The users in both files, and their 50 most rated films. An unrated one has no stars."""
    read = {"sep": r"\s+", "header": None}
    trust = pd.read_csv(folder / "filmtrust-trust.txt", **read)
    ratings = pd.read_csv(folder / "filmtrust-ratings.txt", names=["user", "film", "stars"], **read)
    graph = nx.from_pandas_edgelist(trust, 0, 1, create_using=nx.DiGraph)
    graph.remove_nodes_from(set(graph) - set(ratings.user))
    stars = ratings[ratings.user.isin(graph)].pivot_table("stars", "user", "film")
    rates = 0.02 + 0.48 * (stars[stars.count().nlargest(50).index].fillna(0) / 4) ** 2
    network = {"graph": graph, "edges": "follows", "influencers": 10}
    world = {"network": network, "clicks": {"table": rates}, "ads": 50, "episodes": 10}
    return [world | {"label": f"FilmTrust, {n:,} epochs", "epochs": n} for n in (100, 1000)]


def setting_of(world, seed):
    return Setting.of(seed=seed, **{key: world[key] for key in world if key != "episodes"})


def finished(setting, episode, policy):
    return to_the_end(Simulation(setting.episode(episode), policy))


def to_the_end(simulation):
    simulation.advance(None if simulation.episode.world.has_horizon else 10_000)
    return simulation
