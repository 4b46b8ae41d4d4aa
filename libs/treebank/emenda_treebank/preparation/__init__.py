"""Rules that prepare sentences at import."""
