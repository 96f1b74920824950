"""Every method, with the recommended one first."""

from varsieve.engine.method import Method
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.filters.box_jenkins import BoxJenkins
from varsieve.engine.methods.filters.icaivs import Icaivs
from varsieve.engine.methods.filters.mi_rank import MiRank
from varsieve.engine.methods.filters.mifs import Mifs, Mrmr
from varsieve.engine.methods.filters.partial_correlation import PartialCorrelation
from varsieve.engine.methods.filters.pmis import Pmis
from varsieve.engine.methods.filters.rank_correlation import RankCorrelation
from varsieve.engine.methods.reduction.components import Ica, Pca
from varsieve.engine.methods.reduction.som import Som
from varsieve.engine.wording import find_name

METHODS: tuple[type[Method], ...] = (
    Auto,
    Pmis,
    RankCorrelation,
    PartialCorrelation,
    BoxJenkins,
    MiRank,
    Mifs,
    Mrmr,
    Icaivs,
    Pca,
    Ica,
    Som,
)
DEFAULT = METHODS[0]


def method_named(name: str) -> type[Method]:
    by_name = {method.name: method for method in METHODS}
    return by_name[find_name(name, by_name, "method")]
