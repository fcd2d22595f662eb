"""Load through a running stack, to size a deployment."""
