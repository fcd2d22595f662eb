"""The experiments of the two papers, repeated on any corpus."""
