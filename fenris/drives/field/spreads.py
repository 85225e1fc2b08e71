"""How writes and wear are spread over real drives of each kind. See `spreads.csv` for credit."""

from functools import cache

from fenris.drives.field import shipped
from fenris.drives.rules.kind import Kind
from fenris.drives.rules.peers import PeerFigure, Spread


@cache
def spreads(kind: Kind) -> dict[PeerFigure, Spread]:
    return {
        PeerFigure(row["figure"]): Spread(
            int(row["drives"]), tuple(map(float, row["cuts"].split()))
        )
        for row in shipped.rows(__file__)
        if row["kind"] == kind.in_words
    }
