"""A subject's references, and what the engine makes of them: templates and fingerprints."""
