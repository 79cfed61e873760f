"""Cline, and the Roo and Kilo extensions that were forked from it."""
