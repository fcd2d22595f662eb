"""Collects samples and builds the template."""
