"""Derivations as data. Everything that a topic is written with can be imported from here.

`syllabus/` holds the topics, `fit_example/` the worked example of a table, and `notes/` the documents made of both.
"""

# ruff: noqa: F401

from betahat.lessons.derivation import Derivation, Items
from betahat.lessons.items import Assume, Cited, Define, Heading, Result, Show, Theorem
from betahat.lessons.own.latex import Latex
from betahat.lessons.registry import course, derive, topics
from betahat.lessons.topic import Lesson, lesson, variant
from betahat.lessons.topic_files import from_file
from betahat.rewrite import Chain, Dimensions, Distribution, Solving, Topic, normal, rule, rules, say
