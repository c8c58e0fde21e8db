"""The catalogue: a row for each variant that a document, or a person, has listed."""
