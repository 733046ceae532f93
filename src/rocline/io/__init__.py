"""Read the files that people have into checked columns, and write results safely."""
