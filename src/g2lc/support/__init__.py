"""What all layers use: limits, settings, safe file writing, pauses and plug-ins."""
