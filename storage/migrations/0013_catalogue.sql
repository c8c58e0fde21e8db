-- A row of `products` becomes a typed variant, the one source of its price and stock.

ALTER TABLE products
    -- What orders and the ledger know it by. It now stays the same through a change of name or SKU.
    ALTER key DROP EXPRESSION,
    ALTER key SET NOT NULL,
    ADD is_withdrawn boolean NOT NULL DEFAULT false,
    -- False while a newer document lists the same key, or its knowledge base is inactive.
    ADD is_current boolean NOT NULL DEFAULT true,
    -- Its other fields. NULL until they have been read from the chunk's text, which the next start does.
    ADD details jsonb,
    -- For each field that was edited by hand, what its document says.
    ADD listed jsonb,
    -- Its name, options, SKU and category, folded: what it is sorted and searched by.
    ADD words text COLLATE "C" NOT NULL DEFAULT '';
CREATE INDEX ON products (document_id);
CREATE INDEX ON products (assistant_id) WHERE details IS NULL;

ALTER TABLE documents
    DROP CONSTRAINT documents_source_type_check,
    ADD CHECK (source_type IN ('file', 'text', 'url', 'site', 'taught', 'manual')),
    -- Of two documents that list one variant, the later counts. Reading the same content again does not move it.
    ADD content_changed_at timestamptz;
UPDATE documents SET content_changed_at = processed_at;

-- What owners answered about their tables' columns.
CREATE TABLE column_answers (
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    key text NOT NULL,
    answer text NOT NULL,
    PRIMARY KEY (assistant_id, key)
);
