"""The SQL record, the Redis cache, and the keys that seal what both hold."""
