"""From a course site's download to a submission for each person. No student's code runs here.

`folders` opens the download, `sites` reads its names, and `downloads` its files. `claims` and
`owners` tell whose they are, with the `roster`. `submissions` picks the attempt that counts.
"""
