"""Day 14: drawing and testing DAGs."""
