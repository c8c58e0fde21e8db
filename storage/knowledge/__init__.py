"""Knowledge bases, their documents, chunks, products and vectors."""
