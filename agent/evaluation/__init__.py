"""Measures the learner and the ranker on episodes: simulated readers with known answers."""
