"""Searches and rewrites sentences, in a subset of Grew's syntax (https://grew.fr/doc/request)."""
