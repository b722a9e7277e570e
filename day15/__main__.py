"""`python -m day15` runs the day's lessons in order."""

from day15 import LESSONS
from workbook.lesson import run_day

run_day("day15", LESSONS)
