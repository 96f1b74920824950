"""Made-up tables whose true inputs are known."""
