"""All SQL, the file store and the embedded database server."""
