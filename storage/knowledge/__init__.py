"""Knowledge bases, their documents, chunks and vectors."""
