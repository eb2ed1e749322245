"""The former name of the sense checker, until its callers have moved."""

from g2lc.objectives.sense_checker import SenseChecker as Arbiter

__all__ = ["Arbiter"]
