"""From results to the files that an instructor reads, marks and uploads.

`rows` sets the results into the `gradebook`, each with its `records`. `outputs` writes that, and
all that is made from it: the `essay_sheet`, `feedback`, `reports` and `uploads`.
"""
