"""House rules: how a list's logins were made from its members' names or other usernames, learned from the lists."""

from training.matching.rules.discovery import RuleEvidence, find_rules

__all__ = ["RuleEvidence", "find_rules"]
