"""From the checked steps of one answer to its mark, by the rule of `assignments.rule`. Nothing here proves.

Read `names` and `effort` (how much a step does), `openings` and `argument` (which steps leap, and where the rest lead),
the `credit` for each thing asked (`proving`, `solving`, `laws`, and `calculating` from `figures`), and `scoring`.
"""
