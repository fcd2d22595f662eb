"""Running a deployment: setup, status, backups, keys and dead letters."""
