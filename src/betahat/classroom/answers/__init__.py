"""From the checked steps of one answer to its mark, by the rule of `classroom.rule`. Nothing here decides what is true.

Read `forms`, `names` and `effort` (how much a step does), `argument` (which steps leap, and where the rest lead), the
`credit` for each thing asked (`proving`, `solving`, `laws`, `calculating`), and `scoring`.
"""
