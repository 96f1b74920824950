"""A model of the selected inputs: its predictions, its effects and its equation."""
