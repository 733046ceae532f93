"""The data view: from an uploaded table to its study, with a threshold to explore."""
