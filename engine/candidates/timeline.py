"""Finding the row at a time, within a site."""

from functools import cached_property

import numpy as np

from varsieve.engine.core.arrays import Ints


class Timeline:
    """Some rows of a table, in order of site and then of tick."""

    def __init__(self, rows: Ints, ticks: Ints, sites: Ints) -> None:
        self._has_sites = bool(sites.any())
        if self._has_sites or (np.diff(ticks[rows]) < 0).any():
            rows = rows[np.lexsort((ticks[rows], sites[rows]))]
        self.rows, self.ticks, self.sites = rows, ticks[rows], sites[rows]
        # Of rows with one time, none can be told to be the right one.
        repeats = (np.diff(self.ticks) == 0) & (np.diff(self.sites) == 0)
        self.is_single = ~(np.r_[False, repeats] | np.r_[repeats, False])[: len(rows)]
        self._answers = np.append(np.where(self.is_single, rows, -1), -1)

    def latest(self, ticks: Ints, sites: Ints, within: int) -> Ints:
        """The last row at or before each tick, or -1."""
        places = self.places(ticks, sites)
        return self._answers[np.where(self.distances(places, ticks, sites) <= within, places, -1)]

    def nearest(self, ticks: Ints, sites: Ints, within: int) -> Ints:
        """The row nearest each tick, or -1."""
        places = self.places(ticks, sites)
        distances = self.distances(places, ticks, sites)
        if within and distances.any():
            onward = self.distances(places + 1, ticks, sites)
            places, distances = places + (onward < distances), np.minimum(onward, distances)
        return self._answers[np.where(distances <= within, places, -1)]

    def places(self, ticks: Ints, sites: Ints) -> Ints:
        """The last place on the line that is not after each tick of each site, or -1."""
        if not self._has_sites:
            return np.searchsorted(self.ticks, ticks, "right") - 1
        return np.searchsorted(self._keys, self._key(ticks, sites), "right") - 1

    def distances(self, places: Ints, ticks: Ints, sites: Ints) -> Ints:
        """In ticks. A place off the line, or in another site, is as far as can be."""
        far = np.iinfo(np.int64).max
        if not len(self.rows):
            return np.full(len(places), far)
        near = places.clip(0, len(self.rows) - 1)
        found = (near == places) & (self.sites[near] == sites)
        return np.where(found, np.abs(self.ticks[near] - ticks), far)

    def _key(self, ticks: Ints, sites: Ints) -> Ints:
        # Ranks stand in for the ticks, whose product with the sites could overflow.
        return sites * (len(self._moments) + 1) + np.searchsorted(self._moments, ticks, "right")

    @cached_property
    def _moments(self) -> Ints:
        return np.unique(self.ticks)

    @cached_property
    def _keys(self) -> Ints:
        return self._key(self.ticks, self.sites)
