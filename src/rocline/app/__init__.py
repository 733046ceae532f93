"""The whole analysis of a table, and the front ends that ask for it."""
