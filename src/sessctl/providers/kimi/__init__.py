"""Kimi Code, and the Kimi CLI that it replaced. Both call their transcript `wire.jsonl`."""
