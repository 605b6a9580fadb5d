"""From the checked steps of one answer to its mark. Nothing here decides what is true, or touches a file.

Read `forms`, `names` and `effort` (what a step changes), then `argument` (the steps as a graph), `progress` and
`solving` (how far it gets), and `scoring`.
"""
