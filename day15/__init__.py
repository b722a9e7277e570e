"""Day 15: potential outcomes, adjustment and estimation."""
