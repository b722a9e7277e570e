"""Helpers for causal inference: draw a graph, test it on data, estimate an effect.

- `causalkit.dags`: graphs, paths and adjustment sets. Read this one first.
- `causalkit.data`: the course's tables, and reading your own.
- `causalkit.validation`: test a graph's claims against data.
- `causalkit.effects`: estimators.

Nothing is imported here, so each part loads only the libraries that it needs.
"""
