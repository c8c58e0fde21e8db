"""A shop's passages: taking them in, changing them and searching them."""
