"""The algorithms behind `causalkit.dags`. Import them from there.

Start with `separation.py`: its one walk finds the open paths, and `adjustment.py` gets a set from
where it stops. The two long lists, `all_sets.py` and `all_claims.py`, work on bit sets, because
there people would wait.
Nothing is remembered between calls, so an edited graph never gets a stale answer.
"""
