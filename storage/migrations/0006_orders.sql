-- Plans, orders, the stock that orders take, and the webhooks that tell of them.

-- A copy of the operator's setting. While it is empty, nothing is limited.
CREATE TABLE plans (
    name text PRIMARY KEY,
    max_assistants integer,
    modules text[] -- NULL: all
);
-- NULL: as the plan says.
ALTER TABLE tenants ALTER max_assistants DROP NOT NULL, ALTER max_assistants DROP DEFAULT;

-- Rises with each change to its modules, its selling rules or its stock.
ALTER TABLE ai_assistants ADD sales_version bigint NOT NULL DEFAULT 0;

-- The order that is being gathered. It lives here so that a turn reads it with no further query.
ALTER TABLE conversations ADD order_draft jsonb;
CREATE INDEX ON conversations (assistant_id) WHERE order_draft IS NOT NULL;

-- A product's id changes with each upload that changes its row. This does not.
CREATE FUNCTION product_key(sku text, name text, variant text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN md5(lower(coalesce(sku, name) || E'\n' || coalesce(variant, '')));
ALTER TABLE products ADD key text GENERATED ALWAYS AS (product_key(sku, name, variant)) STORED;
CREATE INDEX ON products (assistant_id, key);

-- A row for each product that was ever ordered. Its lock is what orders for that product queue on.
CREATE TABLE stock_ledger (
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    key text NOT NULL,
    counted numeric, -- the catalogue's latest count
    sold integer NOT NULL DEFAULT 0, -- since that count, less what came back
    PRIMARY KEY (assistant_id, key)
);

CREATE TABLE orders (
    id uuid PRIMARY KEY, -- that of its draft, so that one draft makes one order
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    conversation_id uuid REFERENCES conversations ON DELETE SET NULL,
    contact_id uuid NOT NULL REFERENCES contacts ON DELETE CASCADE,
    code text NOT NULL,
    status text NOT NULL DEFAULT 'created' CHECK (status IN ('created', 'completed', 'cancelled', 'returned')),
    version integer NOT NULL DEFAULT 1,
    name text,
    phone text,
    address text,
    note text,
    tracking_number text,
    currency text NOT NULL,
    subtotal numeric(15, 2) NOT NULL,
    discount numeric(15, 2) NOT NULL CHECK (discount BETWEEN 0 AND subtotal),
    shipping_fee numeric(15, 2) CHECK (shipping_fee >= 0), -- NULL: no rule gives one
    total numeric(15, 2) NOT NULL CHECK (total = subtotal - discount + coalesce(shipping_fee, 0)),
    promotion text,
    promotion_code text,
    rules jsonb NOT NULL, -- the shipping rules and promotions of its day, by which a correction is priced
    set_by_staff text[] NOT NULL DEFAULT '{}', -- of discount and shipping_fee: those that no rule may change
    created_by uuid REFERENCES users ON DELETE SET NULL,
    confirmed_by text NOT NULL CHECK (confirmed_by IN ('customer', 'staff')),
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    completed_at timestamptz,
    UNIQUE (tenant_id, code),
    FOREIGN KEY (tenant_id, assistant_id) REFERENCES ai_assistants (tenant_id, id) ON DELETE CASCADE
);
CREATE INDEX ON orders (assistant_id, created_at, id);
CREATE INDEX ON orders (contact_id);
CREATE INDEX ON orders (conversation_id);
CREATE INDEX ON orders (created_by) WHERE created_by IS NOT NULL;
CREATE INDEX ON orders (tenant_id, upper(tracking_number)) WHERE tracking_number IS NOT NULL;

CREATE TABLE order_lines (
    order_id uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    position integer NOT NULL,
    assistant_id uuid NOT NULL,
    name text NOT NULL,
    variant text,
    sku text,
    key text GENERATED ALWAYS AS (product_key(sku, name, variant)) STORED,
    quantity integer NOT NULL CHECK (quantity > 0),
    unit_price numeric(15, 2) NOT NULL CHECK (unit_price >= 0),
    is_reserved boolean NOT NULL, -- while the order is open
    PRIMARY KEY (order_id, position)
);
CREATE INDEX ON order_lines (assistant_id, key) INCLUDE (quantity) WHERE is_reserved;

CREATE TABLE webhooks (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    url text NOT NULL, -- encrypted, since it often holds a token
    secret text NOT NULL, -- encrypted
    events text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON webhooks (tenant_id);

CREATE TABLE webhook_deliveries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    webhook_id uuid NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    contact_id uuid NOT NULL REFERENCES contacts ON DELETE CASCADE, -- whose details it holds
    event text NOT NULL,
    data jsonb NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    attempts integer NOT NULL DEFAULT 0,
    error_message text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON webhook_deliveries (webhook_id, created_at, id);
CREATE INDEX ON webhook_deliveries (contact_id);
