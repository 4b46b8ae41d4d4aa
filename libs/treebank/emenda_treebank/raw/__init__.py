"""Plain text, TEI XML and word-per-row tables, as sentences."""
