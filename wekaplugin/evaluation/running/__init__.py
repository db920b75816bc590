"""Many fits at once: on this machine or a cluster, with their progress."""
