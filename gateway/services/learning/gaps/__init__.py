"""What customers ask that an assistant cannot answer, and teaching it with one approval."""
