"""Methods that thin out the candidates without looking at the target."""
