"""Solutions, further checks, and the tools to hand out and grade. Never in a student's copy."""
