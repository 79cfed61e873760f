"""Pi, whose records Oh My Pi and OpenClaw write too."""
