"""Reading tables as people and instruments save them."""
