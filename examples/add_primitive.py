"""Give the predators a primitive of your own: the middle of the pack.

pursuit train --plugin examples/add_primitive.py --preset quick --set game=Flocking
"""

import gp
from coevolution.games.pursuit import Cell, Pursuit, Senses


def centre_of_pack(context: Senses) -> Cell:
    xs, ys = zip(context.cell, *context.others, strict=True)
    return Cell((sum(xs) // len(xs), sum(ys) // len(ys)))


class Flocking(Pursuit):
    # The language says what a tree may hold, and this list says which of those evolve.
    predator_primitives: list[str] = [*Pursuit().predator_primitives, "CentreOfPack"]  # noqa: RUF012

    def language(self, team):
        usual = super().language(team)
        return (
            usual.extended(gp.primitive(centre_of_pack, name="CentreOfPack")) if team == "predator" else usual
        )
