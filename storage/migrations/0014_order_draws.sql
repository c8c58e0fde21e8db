-- Lines are sold by a unit, perhaps in fractions, and an order records the stock that it draws: parts and gifts too.

CREATE TABLE order_draws (
    order_id uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    assistant_id uuid NOT NULL,
    key text NOT NULL,
    quantity numeric NOT NULL CHECK (quantity > 0),
    is_reserved boolean NOT NULL, -- while the order is open
    PRIMARY KEY (order_id, key)
);
INSERT INTO order_draws
SELECT order_id, assistant_id, key, sum(quantity), bool_or(is_reserved) FROM order_lines GROUP BY 1, 2, 3;
CREATE INDEX ON order_draws (assistant_id, key) INCLUDE (quantity) WHERE is_reserved;

ALTER TABLE order_lines ALTER key DROP EXPRESSION; -- now that of its variant, or NULL outside the catalogue
ALTER TABLE order_lines
    DROP is_reserved,
    ALTER quantity TYPE numeric, -- what is paid for
    ADD unit text,
    ADD free_quantity numeric NOT NULL DEFAULT 0 CHECK (free_quantity >= 0),
    ADD gifts jsonb NOT NULL DEFAULT '[]',
    -- What one unit drew and earned when the line was added. A correction goes by it.
    ADD recipe jsonb NOT NULL DEFAULT '{}';
UPDATE order_lines SET recipe = jsonb_build_object('draws', jsonb_build_object(key, 1));

ALTER TABLE stock_ledger ALTER sold TYPE numeric;

CREATE INDEX ON products (assistant_id) WHERE details ?| '{parts,gifts}';
CREATE INDEX ON products (assistant_id) WHERE is_withdrawn;
