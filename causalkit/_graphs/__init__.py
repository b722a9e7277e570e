"""The algorithms behind `causalkit.dags`, one job a file. Import them from there.

The inner loops read `g._pred`, `g._succ` and `g._node`, the dictionaries in which networkx keeps
a graph. Its public views wrap every look-up in a new object, which costs more than the work here.
Nothing is remembered between calls, so an edited graph never gets a stale answer.
"""
