"""What every service runs on: settings, logging, the broker link and the worker loop."""
