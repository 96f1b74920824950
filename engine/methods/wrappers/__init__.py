"""Methods that judge subsets by a model trained on each: a learner, a criterion and a search."""
