"""The recommended method: the inputs of the cheapest flexible description of the target."""
