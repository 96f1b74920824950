"""Small pieces of the sentences that users read."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from varsieve.engine.core.errors import InputError


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def find_name(name: object, names: Collection[str], noun: str) -> str:
    """The one of `names` that the user means, whatever the letter case."""
    wanted = str(name)
    if wanted in names:
        return wanted
    alike = [known for known in names if known.casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    close = alike or get_close_matches(wanted, names, n=1, cutoff=0.75)
    hint = f"did you mean '{close[0]}'?" if close else f"there is {listing(names, 12)}."
    raise InputError(f"There is no {noun} '{wanted}'{'; ' + hint if names else '.'}")


def shortened(name: str, most: int = 24) -> str:
    """Cut in the middle, since the end holds the lag."""
    end = min(8, most // 2)
    return name if len(name) <= most else f"{name[: most - end - 1]}…{name[-end:]}"
