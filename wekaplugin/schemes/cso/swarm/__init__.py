"""Ask-and-tell swarm optimisers. They know nothing of Bayes."""
