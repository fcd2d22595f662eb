"""Operators' pages and the HTTP API."""
