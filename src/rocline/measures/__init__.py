"""Areas, operating points and other metrics of a counts table."""
