"""One subject: their status, their references, their lock and their erasure."""
