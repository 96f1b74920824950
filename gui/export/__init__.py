"""Reports that need Qt to draw their charts."""
