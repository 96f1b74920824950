"""An evolutionary neural network (May, Dandy and Maier, 2011, section 6.2)."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.samples import Samples
from varsieve.engine.learners.subset_models import Perceptron
from varsieve.engine.methods.embedded.elimination import HIDDEN, sizes_by_input, why_no_network
from varsieve.engine.methods.generations import GENERATIONS, PATIENCE, POPULATION, Generations
from varsieve.engine.methods.ranking import tell_all

_EPOCHS = 30


@dataclass(frozen=True, eq=False)
class _Individual:
    switches: frozenset[int]
    net: Perceptron
    """It has weights for every candidate, which those switched off keep for their offspring."""
    cost: float = np.inf


@dataclass(frozen=True, kw_only=True)
class Eann(Method):
    name = "eann"
    title = "Evolutionary network"
    summary = (
        "Evolves a perceptron's weights together with a switch for each input, under a penalty "
        "on every weight in use."
    )
    traits = Traits(
        family="Embedded",
        criterion="Penalised error",
        search="Evolution",
        non_linear=True,
        redundancy=True,
    )
    score_name, score_unit, chained = "Size of the weights", "", False

    hidden: Annotated[int, HIDDEN] = 5
    penalty: Annotated[
        float, Option("Penalty", "The price of each weight in use, where 1 is that of BIC.", 0, 100)
    ] = 1.0
    population: Annotated[int, POPULATION] = 30
    generations: Annotated[int, GENERATIONS] = 60
    patience: Annotated[int, PATIENCE] = 12

    def effort(self, data: Dataset) -> float:
        return self.hidden * self.population * min(self.patience, self.generations)

    def why_unsuitable(self, data: Dataset) -> str | None:
        return why_no_network(data) or super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        samples, rng = Samples(data, monitor), monitor.random()
        everything, rows = range(len(data.candidates)), samples.data.rows
        inputs, owners = samples.inputs(everything), np.array(samples.owners(everything))
        forced, spare = frozenset(data.forced), self.room(data) - len(data.forced)
        free = [j for j in everything if j not in forced]

        def raised(child: _Individual) -> _Individual:
            """A short spell of learning, whose result is inherited."""
            on = np.isin(owners, list(child.switches))
            small = child.net.narrowed(on).trained(inputs[on], samples.targets, _EPOCHS)
            error = ((small.predict(inputs[on]) - samples.targets) ** 2).sum(axis=0).mean()
            cost = (
                np.log(error + 1e-6) + self.penalty * self.hidden * on.sum() * np.log(rows) / rows
            )
            return replace(child, net=child.net.widened(on, small), cost=float(cost))

        def born(wanted: set[int], net: Perceptron) -> _Individual:
            return _Individual(
                forced.union(rng.permutation(sorted(wanted - forced))[:spare].astype(int).tolist()),
                net,
            )

        def child_of(mother: _Individual, father: _Individual) -> _Individual:
            genes = {
                j
                for j in sorted(mother.switches | father.switches)
                if j in mother.switches & father.switches or rng.random() < 0.5
            }
            genes -= {j for j in sorted(genes) if rng.random() < 0.5 / max(len(genes), 2)}
            genes |= {j for j in free if rng.random() < 0.8 / len(free)}
            jolt = rng.normal(0, 0.1, len(mother.net.weights)).astype(np.float32)
            return born(genes, replace(mother.net, weights=mother.net.weights + jolt))

        young = [
            born(
                {j for j in free if rng.random() < min(0.4, 4 / len(free))},
                Perceptron.fresh(len(inputs), len(samples.targets), self.hidden, rng),
            )
            for _ in range(self.population)
        ]
        course = Generations(self.generations, self.patience, "Log error plus penalty", monitor)
        members: list[_Individual] = []
        while True:
            members = sorted(
                [*members[:2], *monitor.map(raised, young)], key=lambda member: member.cost
            )
            monitor.hold(members[0].switches)
            if not course.go_on([member.cost for member in members], least_gain=0.005):
                break
            # Each parent is the better of two drawn at random.
            parents = rng.integers(len(members), size=(self.population, 2, 2)).min(axis=2)
            young = [child_of(members[mother], members[father]) for mother, father in parents]
        best = members[0]
        weights = sizes_by_input(
            owners.tolist(), np.linalg.norm(best.net.incoming(best.net.weights), axis=0)
        )
        return tell_all(
            data, {j: weights[j] for j in sorted(best.switches, key=lambda j: -weights[j])}, monitor
        )
