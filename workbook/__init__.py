"""What the lessons and exercises stand on. For causal inference itself, see `causalkit`."""
