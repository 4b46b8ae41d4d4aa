"""Splits text into sentences, tokens and words: by rules, and by what corrections show."""
