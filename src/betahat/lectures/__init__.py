"""A lecturer's own document as a template.

`template` cuts it at its tags, and `sandbox` runs them with the names of `scope`. `modes` finds whether each value
stands in text or in mathematics, and `printing` sets it there; `layout` does so for what is displayed. `filling` takes
these steps in turn, and `checking` judges the result at the template's lines.
"""

from betahat.lectures.fragments import Fragment as Fragment
from betahat.lectures.lecture import Lecture as Lecture
