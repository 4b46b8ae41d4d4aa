"""The corpus service's lexicon."""
