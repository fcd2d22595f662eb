"""Scores a probe and decides."""
