"""Day 14: drawing and testing DAGs."""

LESSONS = ("reading_dags", "customer_table", "first_dag", "three_structures", "test_the_dag")
