"""For an example, the timing that it was made with beside the timing that was found."""

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.methods.result import Result
from varsieve.gui.state.document import Document


def known_against_found(document: Document, result: Result | None) -> str:
    sources = document.plan.sources
    example = EXAMPLES[str(sources[0].origin)] if sources and sources[0].is_example else None
    if not (example and result and result.prepared.answers(document.table, example.question)):
        return ""
    duration = Clock.named(result.prepared.step).duration

    def timing(recipe: Recipe) -> str:
        return f"{duration(recipe.lag)} and {duration(recipe.time_constant)}"

    lines = []
    for known in example.timings:
        found = "; ".join(timing(c) for c in result.selected if c.variable == known.variable)
        lines.append(
            f"{known.variable} was made with a dead time of {duration(known.lag)} and a time "
            f"constant of {duration(known.time_constant)}. Found: {found or 'nothing'}."
        )
    return "\n".join(lines)
