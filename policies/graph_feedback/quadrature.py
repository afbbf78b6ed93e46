"""Integrals over the greatest of several Beta posteriors, on panels that follow the posteriors.

The panels run down the log-odds, from where the highest posterior ends to where the greatest
rate is sure to lie above. Each has 16 Gauss-Legendre nodes, and is as wide as the posteriors that
reach it allow. The same nodes integrate each density `f` into its distribution `F`; errors in `F`
between a panel's ends then cancel, as in Gauss collocation.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from ...environments.native import kernel, lanes
from ..toolkit.beta import log_drop, log_peak

MOST_PANELS = 64
NEGLIGIBLE = 1e-8
# A panel spans this many deviations at a posterior's centre, and more with distance from it.
CENTRAL_WIDTH, WIDENING = 6.0, 1.5

# The columns of `groups`, which has a row for each distinct posterior. The caller fills three.
COLUMNS = 12
A, B, SIZE, CEILING, CENTRE, WIDTH, LOG_SCALE, FIRST_PANEL = range(8)
BELOW, ALPHA, NEXT_BELOW, NEXT_ALPHA = range(8, COLUMNS)


def _gauss_rule() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Nodes and weights on [0, 1], and in row `k` what node `k` adds to the integral up to each."""
    nodes, weights = legendre.leggauss(lanes.WIDTH)
    interpolants = np.linalg.inv(legendre.legvander(nodes, lanes.WIDTH - 1))
    partial = legendre.legval(nodes, legendre.legint(interpolants, lbnd=-1))
    return (nodes[None] + 1) / 2, weights[None] / 2, np.ascontiguousarray(partial / 2)


NODES, WEIGHTS, PARTIAL_WEIGHTS = _gauss_rule()


@kernel(forceinline=False)
def integrate(groups: np.ndarray, ads: int, masses: np.ndarray, ratios: np.ndarray) -> int:
    """Set each group's `ALPHA`, the chance that a given ad of it is best, and count the panels.

    Row `panel` of `masses` gets each node's weight times the product of every ad's `F`. Row
    `panel * len(groups) + group` of `ratios` gets `f / F`, from the group's `FIRST_PANEL` on.
    """
    top, floor = _describe(groups, math.log(ads / NEGLIGIBLE))
    # The greatest of many ads is sharper than any one of them.
    sharpness = max(1.0, math.log(ads) / 2.5)
    all_below, panels = 1.0, 0
    while top > floor and all_below > NEGLIGIBLE and panels < MOST_PANELS:
        width = min(_widest_panel(groups, top, sharpness), 1.001 * (top - floor))
        # A panel that is still too wide shows itself by losing probability.
        for halvings_left in range(3, -1, -1):
            found, left = _evaluate(groups, panels, top, width, masses, ratios)
            if abs(found + left - all_below) < 3 * NEGLIGIBLE or halvings_left == 0:
                break
            width /= 2
        for group in range(len(groups)):
            if groups[group, CEILING] > top - width:
                groups[group, FIRST_PANEL] = min(groups[group, FIRST_PANEL], panels)
                groups[group, BELOW] = groups[group, NEXT_BELOW]
                groups[group, ALPHA] += groups[group, NEXT_ALPHA]
        top, all_below, panels = top - width, left, panels + 1
    return panels


@kernel
def overlap(
    groups: np.ndarray, one: int, other: int, panels: int, masses: np.ndarray, ratios: np.ndarray
) -> float:
    """The density of two ads, one from each group, being equal and above all the rest."""
    terms = lanes.spread(0.0)
    for panel in range(int(max(groups[one, FIRST_PANEL], groups[other, FIRST_PANEL])), panels):
        row = panel * len(groups)
        both = lanes.load(ratios, row + one) * lanes.load(ratios, row + other)
        terms += both * lanes.load(masses, panel)
    return max(lanes.total(terms), 0.0)


@kernel
def _describe(groups: np.ndarray, depth: float) -> tuple[float, float]:
    """Fill in the groups' shapes, and return the span of log-odds that can hold the greatest."""
    top, most_clicked = -math.inf, 0
    for group in range(len(groups)):
        a, b = groups[group, A], groups[group, B]
        groups[group, CEILING] = _ceiling(a, b, depth)
        groups[group, CENTRE] = math.log((a + 1) / (b + 1))
        groups[group, WIDTH] = CENTRAL_WIDTH * math.sqrt(1 / (a + 1) + 1 / (b + 1))
        groups[group, LOG_SCALE] = log_peak(a, b) + a * math.log1p(b / a) + b * math.log1p(a / b)
        groups[group, BELOW] = 1.0
        groups[group, FIRST_PANEL] = MOST_PANELS
        groups[group, ALPHA] = 0.0
        top = max(top, groups[group, CEILING])
        if a > groups[most_clicked, A]:
            most_clicked = group
    return top, -_ceiling(groups[most_clicked, B], groups[most_clicked, A], depth)


@kernel(forceinline=False)
def _ceiling(a: float, b: float, depth: float) -> float:
    """Log-odds that a draw exceeds with a chance below `exp(-depth)`, by Chernoff's bound."""
    offset = math.sqrt(2 * depth * (1 / a + 1 / b))
    if a < depth:  # The density falls as exp(-a * exp(offset)), much faster than a normal one.
        offset = min(offset, math.log(2 + 2 * depth / a) + depth / b)
    # The drop is convex, so a step of Newton's method never lands short.
    shrink = math.exp(-offset)
    slope = a * b * (1 - shrink) / (a + b * shrink)
    return math.log(a / b) + offset + (depth - log_drop(a, b, offset)) / slope


@kernel
def _widest_panel(groups: np.ndarray, top: float, sharpness: float) -> float:
    widest = math.inf
    for group in range(len(groups)):
        central, above = groups[group, WIDTH], top - groups[group, CENTRE]
        approaching = (central + WIDENING * above) / (1 + WIDENING)
        resolved = max(central, approaching, central - WIDENING * above) / sharpness
        widest = min(widest, max(resolved, top - groups[group, CEILING]))
    return widest


@kernel
def _evaluate(
    groups: np.ndarray, panel: int, top: float, width: float, masses: np.ndarray, ratios: np.ndarray
) -> tuple[float, float]:
    """Fill a panel's rows. Returns the chances that the greatest rate is in it, and below it."""
    log_odds = top - width * lanes.load(NODES, 0)
    up, down = lanes.positive_part(log_odds), lanes.positive_part(0.0 - log_odds)
    shared = lanes.log1p(lanes.exp(0.0 - up - down))
    click_surprise, miss_surprise = shared + down, shared + up
    weights = width * lanes.load(WEIGHTS, 0)
    mass, left = weights, 1.0
    for group in range(len(groups)):
        if groups[group, CEILING] > top - width:
            row = panel * len(groups) + group
            surprise = groups[group, A] * click_surprise + groups[group, B] * miss_surprise
            density = lanes.exp(groups[group, LOG_SCALE] - surprise)
            lanes.store(ratios, row, density)
            passed = lanes.spread(0.0)
            for node in range(lanes.WIDTH):
                passed += ratios[row, node] * lanes.load(PARTIAL_WEIGHTS, node)
            # F may stray below 0, and clipping would spoil the cancellation. It only must not be 0.
            below = groups[group, BELOW] - width * passed + 1e-30
            lanes.store(ratios, row, density / below)
            groups[group, NEXT_BELOW] = groups[group, BELOW] - lanes.total(weights * density)
            mass *= _power(below, int(groups[group, SIZE]))
            left *= groups[group, NEXT_BELOW] ** int(groups[group, SIZE])
    lanes.store(masses, panel, mass)
    found = 0.0
    for group in range(len(groups)):
        if groups[group, CEILING] > top - width:
            row = panel * len(groups) + group
            groups[group, NEXT_ALPHA] = lanes.total(mass * lanes.load(ratios, row))
            found += groups[group, SIZE] * groups[group, NEXT_ALPHA]
    return found, left


@kernel
def _power(base: Any, exponent: int) -> Any:
    result = base
    exponent -= 1
    while exponent:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result
