"""Stations: their settings and accounts, their alerts and their trends."""
