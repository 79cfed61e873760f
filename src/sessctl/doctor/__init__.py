"""Checks of the agents' stores, our own files and the programs that we run. Each problem comes with its fix."""
