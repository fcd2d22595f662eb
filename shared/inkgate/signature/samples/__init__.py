"""Checks on signatures before they become references."""
