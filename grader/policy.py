"""The choices of `grade`. The command line needs them at start-up, so this module is light."""

from enum import StrEnum


class AttemptRule(StrEnum):
    LATEST = "latest"
    BEST = "best"
    LAST_ON_TIME = "last-on-time"


class CreditRule(StrEnum):
    FAIR = "fair"
    STRICT = "strict"
