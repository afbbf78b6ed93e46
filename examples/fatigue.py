"""Ad fatigue: users tire of an ad each time they see it, and recover between epochs.

Run this file for one model, or `adcascade run examples/fatigue.toml` for a study.
"""

import numpy as np

from adcascade.agents import AdNetworkModel, User, compiled


@compiled
class Tired(User):
    def __init__(self, model, wear=0.02, recovery=0.005):
        super().__init__(model)
        self.wear = wear
        self.recovery = recovery
        self.boredom = np.zeros(len(model.ads))
        self.current = self.rates.copy()

    def step(self):
        self.boredom *= 1 - self.recovery
        self.current[:] = self.rates * (1 - self.boredom)

    def click_rates(self):
        return self.current

    def on_impression(self, ad, clicked, source):
        self.boredom[ad] += self.wear * (1 - self.boredom[ad])
        self.current[ad] = self.rates[ad] * (1 - self.boredom[ad])


if __name__ == "__main__":
    for user_class in (User, Tired):
        model = AdNetworkModel(followers=10, ads=20, epochs=500, user_class=user_class, rng=1)
        model.run_model()
        print(f"{user_class.__name__}: {model.clicks} clicks, regret {model.full_regret:.0f}")
