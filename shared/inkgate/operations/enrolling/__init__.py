"""Giving a subject references: at a station, or from a bank's archive."""
