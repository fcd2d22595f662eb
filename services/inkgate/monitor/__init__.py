"""Watches stations and queues, sends alerts on, and deletes what has expired."""
