"""The quality gate: measures a scan, and says why it is not worth matching."""
