"""Exact curves of data that arrives in batches or does not fit in memory."""
