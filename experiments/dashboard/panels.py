"""The part of the page that shows the model."""

import base64
from typing import Any

import numpy as np
import solara
from matplotlib import colormaps
from matplotlib.colors import to_hex

from ..plots.style import Look
from . import drawing
from .screen import Screen

NOTE = "Controls apply on Reset. The chart keeps each policy that has run in this world."
_DASHES = {"-": "", "--": "7 3", "-.": "7 3 2 3", ":": "2 3"}


@solara.component
def Panels(screen: Screen) -> None:
    with solara.Div(classes=["panels"]):
        with solara.Div(classes=["facts", "wide"]):
            for name, value in screen.facts.items():
                solara.Div([solara.Text(name), solara.Text(value)], classes=["fact"])
        _panel("The last epoch", _epoch_keys(screen.has_depths), screen.last_epoch)
        _panel("How often each user has had their best ad", _share_scale(), screen.best_ads)
        _panel("Regret", [_line(*curve) for curve in screen.curves.items()], screen.regret, "wide")
        left_out = f" The pictures leave out {screen.users_left_out:,} users."
        solara.Text(NOTE + left_out * bool(screen.users_left_out), classes=["note", "wide"])


def _panel(title: str, keys: list[Any], png: bytes, *classes: str) -> None:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    parts = [
        solara.Text(title, classes=["heading"]),
        solara.Div(keys, classes=["keys"]),
        solara.v.Html(tag="img", attributes={"src": source, "alt": title}),
    ]
    solara.Div(parts, classes=["panel", *classes])


def _epoch_keys(has_depths: bool) -> list[Any]:
    hops = ["first hop", "second", "further"] if has_depths else ["cascade"]
    return [
        _key("direct click", drawing.DIRECT),
        _key("cascade click", drawing.CASCADE),
        _key("no click", drawing.SERVED),
        _key("not served", drawing.SERVED, "○"),
        _key("paused or gone", drawing.SERVED, "\N{MULTIPLICATION SIGN}"),
        _key("influencer", "inherit", "☆"),
        *(
            _line(hop, Look(colour, "-", ""))
            for hop, colour in zip(hops, drawing.HOPS, strict=False)
        ),
    ]


def _key(text: str, colour: str, mark: str = "●") -> Any:
    return solara.Div(
        [solara.Text(mark, style={"color": colour}), solara.Text(text)], classes=["key"]
    )


def _line(text: str, look: Look) -> Any:
    stroke = f'stroke="{look.color}" stroke-dasharray="{_DASHES[look.linestyle]}" stroke-width="2"'
    svg = f'<svg width="26" height="8"><path d="M0 4H26" {stroke}/></svg>'
    return solara.Div([solara.HTML("span", svg), solara.Text(text)], classes=["key"])


def _share_scale() -> list[Any]:
    stops = ", ".join(map(to_hex, colormaps[drawing.SHARE_COLOURS](np.linspace(0, 1, 9))))
    bar = solara.Div(classes=["scale"], style={"background": f"linear-gradient(90deg, {stops})"})
    return [solara.Text("never"), bar, solara.Text("always")]
