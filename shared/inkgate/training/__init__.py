"""Trains the pen finder, on pages that are drawn here and on nothing else."""
