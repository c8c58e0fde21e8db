"""Testing an assistant on an owner's questions, with nothing sent and no order placed."""
