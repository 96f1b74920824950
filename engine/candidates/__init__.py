"""From a table and a question to recipes, and from recipes to values."""
