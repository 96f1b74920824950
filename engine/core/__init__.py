"""The types that everything shares."""
