"""The part of the page that shows the model."""

import base64
from typing import Any

import numpy as np
import solara
from matplotlib import colormaps
from matplotlib.colors import to_hex
from mesa.visualization.utils import update_counter

from ..plots.style import looks
from . import drawing
from .watch import Watch

NOTE = (
    "Controls apply on Reset, and earlier policies stay on the chart until the world changes. "
    "Raise the render interval to go faster. A policy's first step compiles it, for some seconds."
)


@solara.component
def Panels(watch: Watch, policy: str, runs: dict[str, Any], policies: list[str]) -> None:
    update_counter.get()  # Mesa changes it after each step, which draws this again.
    model, now, look = watch.model, watch.frame, looks(policies)
    network = solara.use_memo(lambda: drawing.Map(model.network), [model.network.digest])
    full, influencers = watch.regrets[now.epoch]
    shares = now.best_share[~np.isnan(now.best_share)]
    facts = {
        "Policy": policy,
        "Epoch": f"{now.epoch:,} of {model.setting.epochs:,}",
        "Users": f"{model.network.users:,}",
        "Full regret": f"{full:,.0f}",
        "Influencer regret": f"{influencers:,.0f}",
        "Cascades this epoch": f"{now.cascades_started:,}",
        "Best ad shown": f"{shares.mean():.0%}" if len(shares) else "\N{EN DASH}",
    }
    with solara.Div(classes=["panels"]):
        with solara.Div(classes=["facts", "wide"]):
            for name, value in facts.items():
                solara.Div([solara.Text(name), solara.Text(value)], classes=["fact"])
        clicks = [
            _key("direct click", drawing.DIRECT),
            _key("cascade click", drawing.CASCADE),
            _key("no click", drawing.IDLE),
            _key("cascade", drawing.CASCADE, "\N{EM DASH}"),
            _key("influencer", "inherit", "☆"),
        ]
        _panel("The last epoch", clicks, network.last_epoch(now))
        _panel("How often each user has had their best ad", _share_scale(), network.best_ads(now))
        lines = [_key(name, look[name].color) for name in runs]
        _panel("Regret", lines, drawing.regret_curves(runs, look, model.setting), "wide")
        note = NOTE
        if len(network.shown) < model.network.users:
            note += f" The pictures show the {len(network.shown):,} most followed users."
        solara.Text(note, classes=["note", "wide"])


def _panel(title: str, keys: list[Any], png: bytes, *classes: str) -> None:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    parts = [
        solara.Text(title, classes=["heading"]),
        solara.Div(keys, classes=["keys"]),
        solara.v.Html(tag="img", attributes={"src": source, "alt": title}),
    ]
    solara.Div(parts, classes=["panel", *classes])


def _key(text: str, colour: str, mark: str = "●") -> Any:
    return solara.Div(
        [solara.Text(mark, style={"color": colour}), solara.Text(text)], classes=["key"]
    )


def _share_scale() -> list[Any]:
    stops = ", ".join(map(to_hex, colormaps[drawing.SHARE_COLOURS](np.linspace(0, 1, 9))))
    bar = solara.Div(classes=["scale"], style={"background": f"linear-gradient(90deg, {stops})"})
    return [solara.Text("never"), bar, solara.Text("always")]
