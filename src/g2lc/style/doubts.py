"""The former names of `sense_queries`, until their callers have moved."""

from g2lc.style.sense_queries import QUERIES_AT_ONCE as DOUBTS_AT_ONCE
from g2lc.style.sense_queries import QUERY_ROUNDS as DOUBT_ROUNDS
from g2lc.style.sense_queries import SenseQuery as Doubt
from g2lc.style.sense_queries import Verdict, Verdicts
from g2lc.style.sense_queries import sense_query as doubt_about

__all__ = ["DOUBTS_AT_ONCE", "DOUBT_ROUNDS", "Doubt", "Verdict", "Verdicts", "doubt_about"]
