"""The checklist that `arena bot check` and the site both run on a bot."""

from arena.workshop.checking.checklist import run_checklist, time_limit
from arena.workshop.checking.report import Check, Report

__all__ = ["Check", "Report", "run_checklist", "time_limit"]
