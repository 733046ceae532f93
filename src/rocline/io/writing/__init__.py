"""Write tables and files safely."""
