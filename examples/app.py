"""The model in a SolaraViz app of your own. Start it with `solara run examples/app.py`."""

import networkx as nx
from mesa.visualization import Slider, SolaraViz, SpaceRenderer, make_plot_component
from mesa.visualization.components import AgentPortrayalStyle

from adcascade.agents import AdNetworkModel, User


class Touchy(User):
    """May unfollow whoever passes on an ad that they do not like."""

    def on_impression(self, ad, clicked, source):
        if source and not clicked and self.random.random() < self.model.touchiness:
            self.unfollow(source)


class Florence(AdNetworkModel):
    def __init__(self, touchiness=0.02, **kwargs):
        graph = nx.florentine_families_graph()
        super().__init__(graph=graph, influencers=["Medici"], ads=10, user_class=Touchy, **kwargs)
        self.touchiness = touchiness


def portrayal(user):
    colour = "tab:orange" if user.is_influencer else "tab:blue"
    return AgentPortrayalStyle(color=colour, size=60 + 60 * len(user.followers), zorder=2)


model = Florence(rng=1)
renderer = SpaceRenderer(model)
renderer.setup_agents(portrayal).render()

page = SolaraViz(
    model,
    renderer,
    components=[make_plot_component(["full_regret", "clicks"])],
    model_params={
        "policy": {"type": "Select", "value": "ucb-uw", "values": ["ucb-uw", "random"]},
        "touchiness": Slider("Touchiness", 0.02, 0.0, 0.2, 0.01),
        "rng": 1,
    },
)
