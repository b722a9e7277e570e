"""Speed and accuracy, beside peers. docs/benchmarks.md has the results."""

# An idle thread that spins would count as CPU time, for us and for the peers.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
