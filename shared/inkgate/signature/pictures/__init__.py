"""Pictures of signatures, for operators to look at."""
