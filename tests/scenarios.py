"""Draws small scenarios that mix all the keys."""

import random
from typing import NamedTuple

import behaviours
import pandas as pd
from support import graph_of, in_python

from adcascade.policies import POLICIES


class Shape(NamedTuple):
    """The choices that call for other machine code. All else is drawn."""

    chances: bool
    hops: bool
    budget: bool
    late: bool
    bids: bool
    compiled: bool = False

    def __str__(self):
        return "-".join(name for name, is_on in self._asdict().items() if is_on) or "plain"


class Draw(random.Random):
    """`tables` are a scenario whose files lie in `folder`. Its users are 0, 1, ..."""

    def __init__(self, shape, seed, folder):
        super().__init__(f"{shape} {seed}")
        self.shape, self.folder = shape, folder
        # With two users, a cascade has one hop, and so another shape.
        self.users = self.randint(3 if shape.hops or self.often() else 1, 5)
        self.epochs = self.randint(1, 10) if self.seldom() else 10
        self.has_weights = False
        self.ads = self.one(["0", "1", "2", "3"], ["hats", "shoes", "tea"])[: self.randint(1, 4)]
        self.tables = self.world() | self.study()

    def one(self, *options):
        return self.choice(options)

    def often(self):
        return self.random() < 0.7

    def seldom(self):
        return self.random() < 0.15

    def some(self, **keys):
        """Each key is there or left to its default."""
        return {key: value for key, value in keys.items() if self.often()}

    def world(self):
        network = self.network() | self.some(seed=self.randrange(99))
        clicks = self.clicks() | self.some(seed=self.randrange(99))
        are_given = "table" in clicks or "path" in clicks
        features = {} if clicks.get("described") else self.features()
        history = self.log() if self.random() < 0.4 else "none"
        if not (are_given or "ads" in features or history != "none"):
            self.ads = list(map(str, range(len(self.ads))))
        return {
            "seed": self.randrange(2**70),
            "epochs": self.epochs,
            "ads": len(self.ads),
            "network": network,
            "clicks": clicks,
            "features": features,
            "history": history,
            "cascade": self.cascade(),
            "schedule": self.schedule(),
            "feedback": self.feedback(),
            "events": [self.event(are_given) for _ in range(self.randrange(5))],
        }

    def source(self, name, frame, columns):
        """A table as a DataFrame, or as a file with any of the keys that say how to read it."""
        if self.random() < 0.4:
            return {"table": frame} | self.some(columns=columns)
        return self.file(name, frame, columns)

    def file(self, name, frame, columns):
        keys = self.some(separator="|", skip=1, columns=columns)
        text = frame.to_csv(index=False, sep=keys.get("separator", ","))
        (self.folder / name).write_text("1 2\n" * keys.get("skip", 0) + text)
        return {"path": name, **keys}

    def network(self):
        users = self.users
        influencers = self.one(self.randint(0, users), self.sample(range(users), min(users, 2)))
        kind = self.one("star", "communities", "scale-free", "networkx", "file", "graph", "own")
        if kind == "star":
            return {"kind": kind, "followers": users - 1}
        if kind == "communities":
            stars = self.randint(1, users)
            return {"kind": kind, "influencers": stars, "followers": users - stars, "overlap": 0.5}
        if kind == "scale-free":
            return {"kind": kind, "users": users, "follows": 2, "influencers": influencers}
        keys = {"edges": self.one("follows", "influences"), "influencers": influencers}
        if kind == "networkx":
            args = {"n": users, "p": 0.4, "directed": True}
            return {"generator": "gnp_random_graph", "args": args, "weight": "none", **keys}
        self.has_weights = True
        if kind == "own":
            return {"kind": behaviours.ring, "users": users, **keys} | self.some(weight="odds")
        pairs = {(user, self.randrange(users)) for user in range(users) for _ in range(2)}
        edges = [(*pair, self.one(0.3, 0.75, 1.0)) for pair in sorted(pairs)]
        keys |= self.some(weight="weight")
        if kind == "graph":
            return graph_of(edges, 0, range(users)) | keys
        frame = pd.DataFrame(edges, columns=["source", "target", "weight"])
        return self.file("edges.csv", frame, ["source", "target"]) | keys

    def clicks(self):
        ends = self.some(low=self.one(0, 0.3), high=self.one(0.6, 1))
        kind = self.one("inherit", "inherit", "smooth", "independent", "linear", *["given"] * 3)
        if kind == "inherit":
            likeness = self.one(1, 0.5, [0, 1], *self.weights())
            return {"kind": kind, **ends} | self.some(noise=0.2, likeness=likeness)
        if kind == "linear":
            return {"kind": kind, **ends} | self.some(dimensions=3, noise=0.3, clusters=2)
        if kind != "given":
            return {"kind": kind, **ends} | (self.some(steps=1) if kind == "smooth" else {})
        if (kind := self.one("own", "log", "table", "table")) == "own":
            return {"kind": behaviours.rates, "described": self.often()}
        if kind == "log":
            return {"kind": kind, **self.log("clicks.csv")}
        fill = self.some(fill=0.4)
        rows = [
            [user, *(self.one(0.0, 0.25, 0.6, 1.0) for _ in self.ads)]
            for user in range(bool(fill), self.users + 1)
        ]
        frame = pd.DataFrame(rows, columns=["user", *self.ads])
        return self.source("rates.csv", frame, list(frame)) | fill

    def weights(self):
        """Seldom of a network that has none, which is refused."""
        return ["weights"] * 2 if self.has_weights or self.random() < 0.1 else []

    def log(self, name="history.csv"):
        users = self.sample(range(self.users + 1), 2)  # One may be a stranger.
        rows = [(user, ad, 4, self.randint(0, 4)) for user in users for ad in self.ads]
        frame = pd.DataFrame(rows, columns=["user", "ad", "impressions", "clicks"])
        return self.source(name, frame.drop(columns=["user"] * self.seldom()), {"ad": "ad"})

    def features(self):
        def table(subject, names):
            rows = [(name, self.randint(1, 99) / 100, self.random(), 7) for name in names]
            frame = pd.DataFrame(rows, columns=[subject, "price", "size", "group"])
            keys = self.source(f"{subject}s.csv", frame, list(frame))
            return keys | self.some(categories=["group"])

        return self.some(ads=table("ad", self.ads), users=table("user", range(self.users)))

    def cascade(self):
        hops = self.one(2, 3, "all") if self.shape.hops else 1
        chance = self.one(0.6, "shared", *self.weights()) if self.shape.chances else 1
        is_sampled = hops not in (1, 2)
        return {"hops": hops, "chance": chance} | ({"samples": 256} if is_sampled else {})

    def schedule(self):
        share = 0 if self.random() < 0.05 else self.one(1, 1, 0.5)
        keys = self.some(influencers_every=self.one(1, 1, 2, 3), audience_share=share)
        if self.shape.budget:
            keys["budget"] = self.one(1, 2.5, 4, 100)
            keys |= self.some(cost_per_follower=self.one(0, 0.5), budget_covers="everyone")
        if self.shape.late:
            keys |= self.one({"delay": 3}, {"learn_every": 1}, {"learn_every": 4, "delay": 2})
        return keys

    def feedback(self):
        pairs = [self.choices(self.ads, k=2) for _ in range(3)]
        return self.one(
            {"kind": "none"},
            {"edges": pairs} | self.some(directed=True),
            {"r": self.one(0.4, "uniform")} | self.some(revealed=True),
        )

    def event(self, rates_are_given):
        someone = self.randrange(self.users)
        groups = "influencers", [someone], {"share": 0.5}, {"followers_of": someone}
        keys = {"epoch": self.randint(1, self.epochs)} | self.some(users=self.one(*groups))
        keys |= self.one({}, {}, {"every": 1}, {"every": 2, "until": keys["epoch"] + 4})
        ads = self.some(ads=self.one(self.ads[-1:], {"share": 0.4}))
        kinds = [{"kind": "pause"}, {"kind": "resume"}, {"kind": "scale", "factor": 1.5, **ads}]
        kinds.append({"kind": behaviours.dim, "by": 0.9, **ads})
        if not rates_are_given or self.seldom():
            kinds += [{"kind": "redraw", **ads}] * 2
        return keys | self.choice(kinds)

    def study(self):
        witness = behaviours.BiddingWitness if self.shape.bids else behaviours.Witness
        # Python runs these, so that they share the witness's machine code.
        alike = [
            kind
            for kind in POLICIES.values()
            if callable(getattr(kind, "priority", None)) == self.shape.bids
        ]
        policies = [witness, {"name": in_python(self.choice(alike)), "label": "rival"}]
        if not any(self.shape):  # Other tests compile it for this shape too. It takes short cuts.
            policies.append("ucb-uw")
        policies = ["ucb-uw"] if self.shape.compiled else policies
        tables = {"episodes": self.one(1, 2), "policies": policies} | self.agents()
        first = "ucb-uw" if self.shape.compiled else witness.__name__
        tables |= self.some(
            title="A draw",
            baseline=first,
            measures=[{"name": behaviours.by_user, "weight": 3}],
        )
        at = {}
        if self.seldom():
            key, values = self.one(("schedule.influencers_every", [1, 2]), ("seed", [5, 6]))
            tables["sweep"], at = {key: values}, {key: values[0]}
        row = {"policy": first, "at": at, "full_regret": 1, "influencer_regret": 1, "note": "n"}
        return tables | self.some(published=[row])

    def agents(self):
        if self.random() < 0.4:
            return {}

        def role():
            habits = [habit for habit in behaviours.HABITS if self.random() < 0.5]
            cls = behaviours.Everything if self.shape.compiled else behaviours.user_class(habits)
            return {"class": cls, "patience": self.randint(1, 5), "weighs": self.has_weights}

        tables = {"users": role() | self.some(influencers=role())}
        if self.seldom() and not self.shape.compiled:  # Its attributes would be compiled in.
            tables["model"] = {"class": behaviours.Stopping, "enough": 12}
        return tables
