"""Build a SQL corpus from sqllogictest files, and score slt-runner's output against it."""

from sltsuite._answers import ENVIRONMENT
from sltsuite._build import build_corpus
from sltsuite._suite import SqlSuite, SqlTrial

__all__ = ["ENVIRONMENT", "SqlSuite", "SqlTrial", "build_corpus"]
