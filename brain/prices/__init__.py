"""One price: what the shop's texts say of prices, fees and offers, held against the catalogue and the selling rules."""
