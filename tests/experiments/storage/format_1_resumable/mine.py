from adcascade.policies import Policy


class Counting(Policy):
    def start(self, world, rng):
        self.turns = 0

    def choose(self, user, epoch):
        self.turns += 1
        return 0

    def measures(self):
        return {"turns": self.turns}
