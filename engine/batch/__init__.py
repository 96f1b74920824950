"""One project's settings applied to many files, sites or targets."""
