"""Opening, saving and recovering projects, and writing reports."""
