"""Trae: its CLI, and what can be read of its editor and of Trae Solo."""
