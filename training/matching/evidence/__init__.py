"""Weighing two members by all their fields, and saying why."""
