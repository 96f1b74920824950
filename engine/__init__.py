"""VarSieve's engine: read a table, select the inputs of a model, and test the answer."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so the window opens without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
