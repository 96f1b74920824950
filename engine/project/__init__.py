"""An analysis as a whole: its data, settings and results, and the file that keeps them."""
