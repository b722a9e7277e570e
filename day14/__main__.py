"""`python -m day14` runs the day's lessons in order."""

from day14 import LESSONS
from workbook.lesson import run_day

run_day("day14", LESSONS)
