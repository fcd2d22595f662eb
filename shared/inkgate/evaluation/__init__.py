"""Error rates, calibration, reports and synthetic signatures."""
