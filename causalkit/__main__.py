"""`python -m causalkit`: from a DAG and a data file to a checked report."""

from causalkit.report.command import main

if __name__ == "__main__":
    raise SystemExit(main())
