"""OpenCode, and Kilo, which is built on it."""
