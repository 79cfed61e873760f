"""Saving any Markdown as a note. The `note` provider reads notes."""
