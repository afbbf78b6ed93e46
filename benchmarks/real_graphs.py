"""The leaderboard's policies on two public data sets, which you download yourself.

usage: real_graphs.py FOLDER [OUT]

FOLDER holds `congress.edgelist` (Fink et al., Physica A 2023), and `filmtrust-trust.txt` and
`filmtrust-ratings.txt` (Guo et al., IJCAI 2013).
"""

import sys
from pathlib import Path

import networkx as nx
import pandas as pd

from adcascade.experiments import Scenario, run
from adcascade.experiments.cli.summary import print_results


def congress(folder):
    network = {"path": folder / "congress.edgelist", "edges": "influences", "influencers": 20}
    return {"label": "Congress", "network": network, "ads": 30}


def filmtrust(folder):
    """The users in both files and their 20 most rated films: rating / 5, or 0.05 if unrated."""
    read = {"sep": r"\s+", "header": None}
    trust = pd.read_csv(folder / "filmtrust-trust.txt", **read)
    ratings = pd.read_csv(folder / "filmtrust-ratings.txt", names=["user", "film", "stars"], **read)
    graph = nx.from_pandas_edgelist(trust, 0, 1, create_using=nx.DiGraph)
    graph.remove_nodes_from(set(graph) - set(ratings.user))
    stars = ratings[ratings.user.isin(graph)].pivot_table("stars", "user", "film")
    rates = (stars[stars.count().nlargest(20).index] / 5).fillna(0.05)
    network = {"graph": graph, "edges": "follows", "influencers": 10}
    return {"label": "FilmTrust", "network": network, "clicks": {"table": rates}}


if __name__ == "__main__":
    data, out = Path(sys.argv[1]), (*sys.argv, "results/real-graphs")[2]
    policies = Scenario.load("leaderboard").tables["policies"]
    cases = [congress(data), filmtrust(data)]
    print_results(
        run(Scenario(episodes=10, epochs=2000, policies=policies, sweep={"case": cases}), out)
    )
