"""Checks the sender and the envelope, decodes once, and forwards the ink."""
