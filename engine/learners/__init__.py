"""Small models that methods train to judge inputs."""
