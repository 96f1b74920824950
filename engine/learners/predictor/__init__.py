"""The one learner: what validation scores, and what is handed over as the model."""
