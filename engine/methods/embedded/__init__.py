"""Methods that select while one model trains."""
