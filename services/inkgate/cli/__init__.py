"""The `inkgate` command."""
