"""What is kept of each influencer after an episode."""

from typing import Any

from ...environments import Simulation

INFLUENCER_COLUMNS = {
    "rank": "int64",
    "influencer": "string",
    "followers": "int64",
    "regret": "float64",
    "reach": "int64",
    "cascade_clicks": "int64",
    "settled_ad": "string",
    "best_ad": "string",
    "settled_value": "float64",
    "best_value": "float64",
}


def influencer_rows(simulation: Simulation) -> list[list[Any]]:
    network, ads, ledger = simulation.world.network, simulation.episode.ad_names, simulation.ledger
    rows = []
    for rank, user in enumerate(network.influencers.tolist()):
        values = simulation.audience.values_of(user)
        settled, best = ledger.settled_ad(rank, simulation.epoch), int(values.argmax())
        if settled is not None and values.item(settled) == values.item(best):
            best = settled
        rows.append(
            [
                rank + 1,
                network.ids[user],
                network.follower_counts.item(user),
                ledger.regret.item(user),
                ledger.reach.item(user),
                ledger.cascade_clicks.item(user),
                None if settled is None else ads[settled],
                ads[best],
                None if settled is None else values.item(settled),
                values.item(best),
            ]
        )
    return rows
