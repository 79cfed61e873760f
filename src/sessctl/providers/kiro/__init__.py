"""Kiro: its CLI and its editor."""
