"""Methods that judge inputs without training the user's model."""
