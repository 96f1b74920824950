"""The open project, its runs, and the scheduler that does their work."""
