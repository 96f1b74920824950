"""One view for each kind of chart."""
