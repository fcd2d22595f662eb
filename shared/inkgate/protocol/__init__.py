"""What crosses the broker, and where it goes. Imports no OpenCV."""
