"""Prompts for a recapture, or passes the capture on."""
