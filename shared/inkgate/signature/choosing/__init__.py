"""The references decide which of a scan's handwriting is the signature."""
