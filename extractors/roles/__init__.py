"""Whose is it? Each occurrence is judged by its context, then each value by all its occurrences."""

from extractors.roles.context import judge_page
from extractors.roles.owner import Owner
from extractors.roles.verdicts import JudgedValue, decide

__all__ = ["JudgedValue", "Owner", "decide", "judge_page"]
