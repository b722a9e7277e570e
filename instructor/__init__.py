"""Solutions, further checks, and the tools to hand out and grade. Never in a student's copy.

`release` hands out the `sheets` that are made from the `solutions`. `grade` takes three steps:
`collecting` finds whose each file is, `grading` runs it in the `sandbox` and has `marking` judge
its answers, and `reporting` writes the results.
"""
