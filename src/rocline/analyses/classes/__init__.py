"""Multiclass and multilabel analyses."""
