"""Step two: decide what to answer, and commit that."""
