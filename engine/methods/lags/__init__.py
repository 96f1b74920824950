"""The search for dead times and time constants."""
