"""Every method, with the recommended one first."""

from varsieve.engine.core.method import Method
from varsieve.engine.core.wording import find_name
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.embedded.eann import Eann
from varsieve.engine.methods.embedded.elimination import Pruning, Rfe
from varsieve.engine.methods.embedded.lasso import Lasso
from varsieve.engine.methods.embedded.pls import Pls
from varsieve.engine.methods.filters.box_jenkins import BoxJenkins
from varsieve.engine.methods.filters.icaivs import Icaivs
from varsieve.engine.methods.filters.mi_rank import MiRank
from varsieve.engine.methods.filters.mifs import Mifs, Mrmr
from varsieve.engine.methods.filters.partial_correlation import PartialCorrelation
from varsieve.engine.methods.filters.pmis import Pmis
from varsieve.engine.methods.filters.rank_correlation import RankCorrelation
from varsieve.engine.methods.incremental.networks import Mse2, Mse3, Mse4
from varsieve.engine.methods.incremental.weights import Mse1
from varsieve.engine.methods.reduction.components import Ica, Pca
from varsieve.engine.methods.reduction.som import Som
from varsieve.engine.methods.wrappers.global_search import AntColony, Exhaustive, Genetic
from varsieve.engine.methods.wrappers.nested import Backward, Forward, Stepwise
from varsieve.engine.methods.wrappers.single import Grida, SingleVariable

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
    SingleVariable,
    Grida,
    Forward,
    Backward,
    Stepwise,
    Exhaustive,
    Genetic,
    AntColony,
    Lasso,
    Pls,
    Rfe,
    Pruning,
    Eann,
    Mse1,
    Mse2,
    Mse3,
    Mse4,
    Pca,
    Ica,
    Som,
)
DEFAULT = METHODS[0]


def method_named(name: str) -> type[Method]:
    by_name = {method.name: method for method in METHODS}
    return by_name[find_name(name, by_name, "method")]
