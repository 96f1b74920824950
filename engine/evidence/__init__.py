"""Reasons to trust, or to doubt, the result of any method."""
