"""What the four workers share: how a capture comes to its one outcome."""
