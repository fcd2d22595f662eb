"""The engine: from file bytes to a verdict, with no I/O."""
