"""PooledNBR: many cheap naive Bayes fits, pooled in log space into one."""
