"""Starting a side afresh now and then. Ours, not the thesis's."""

from pydantic import Field

from coevolution.core.settings import Count, Positive, Settings


class Restarts(Settings):
    """Each of the `sides` named gets a new random population after `every` breedings, so many `times`.

    Its hall of fame stays, and fills with unrelated lineages. So its opponents must beat many kinds of
    player, rather than the quirks of one family. The last lineage has the rest of the run in which to mature.
    """

    sides: list[str] = Field(default=[])
    every: Positive = 25
    times: Count = 24

    def is_due(self, side: str, breedings: int) -> bool:
        return side in self.sides and breedings % self.every == 0 and breedings <= self.every * self.times
