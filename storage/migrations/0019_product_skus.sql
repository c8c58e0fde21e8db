-- A SKU is looked up for an order's line, a combo's part, and each product that is given one by hand.

CREATE INDEX products_by_sku ON products (assistant_id, (lower(sku) COLLATE "C")) WHERE is_current;
