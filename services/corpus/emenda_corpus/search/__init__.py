"""The corpus service's search."""
