"""The clicks that a user's click is expected to bring, itself included."""

from ...environments import World
from ...environments.native import aligned_zeros, apart, compiled, prefetch
from ...environments.world import ANY_AD
from .level import TINY, F, Level

MOST_ROUNDS = 6


@compiled
class Gains:
    """The first hop is exact for the users' means. Later hops are summed as if over a tree.

    That counts a user once for each path, so the sum is damped as it nears the clicks that the ad
    would get if `everyone` saw it.
    """

    def __init__(self, world: World, users: Level) -> None:
        self.world, self.users = world, users
        self.rounds = min(world.hops - 1, MOST_ROUNDS)
        self.gain, self.far, self.everyone = aligned_zeros((3, world.ads))
        self.onward, self.next = aligned_zeros((2, world.users * (self.rounds > 0), world.ads))

    @apart
    def survey(self, user: int) -> None:
        """Set `gain`, by ad."""
        followers, chances = self.world.followers_of(user), self.world.chances_of(user)
        gain, far = self.gain, self.far
        gain.fill(1)
        for follower in followers[:16]:
            prefetch(self.users.mean, follower, ANY_AD)
        for edge in range(len(followers)):
            prefetch(self.users.mean, followers[min(edge + 16, len(followers) - 1)], ANY_AD)
            chance, means = F(chances[edge]), self.users.mean[followers[edge]]
            for ad in range(len(gain)):
                gain[ad] += chance * means[ad]
        if self.rounds and len(followers):
            far.fill(0)
            for edge in range(len(followers)):
                chance, means = F(chances[edge]), self.users.mean[followers[edge]]
                onward = self.onward[followers[edge]]
                for ad in range(len(gain)):
                    far[ad] += chance * means[ad] * onward[ad]
            for ad in range(len(gain)):
                room = max(self.everyone[ad] - gain[ad], F(TINY))
                gain[ad] += far[ad] * room / (far[ad] + room)

    @apart
    def deepen(self) -> None:
        """Set `onward`: the clicks that follow from each user's, with one hop fewer to go."""
        self.everyone.fill(0)
        self.onward.fill(0)
        for user in range(len(self.onward)):
            for ad in range(len(self.gain)):
                self.everyone[ad] += self.users.mean[user, ad]
        for _ in range(self.rounds):
            for user in range(len(self.onward)):
                self.survey(user)
                for ad in range(len(self.gain)):
                    self.next[user, ad] = self.gain[ad] - F(1)
            for cell in range(self.next.size):
                self.onward.flat[cell] = self.next.flat[cell]
