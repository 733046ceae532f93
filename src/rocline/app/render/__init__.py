"""Lay out a report as a file. Nothing here knows a feature by name, or estimates anything."""
