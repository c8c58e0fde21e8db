CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE knowledge_bases (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    name varchar(255) NOT NULL,
    description text,
    type varchar(50) NOT NULL DEFAULT 'general',
    settings jsonb NOT NULL,  -- chunk_size and chunk_overlap
    document_count integer NOT NULL DEFAULT 0,
    chunk_count integer NOT NULL DEFAULT 0,
    total_tokens integer NOT NULL DEFAULT 0,
    -- An inactive one keeps its documents, but is not searched.
    status varchar(20) NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'inactive')),
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (assistant_id, name)
);
CREATE INDEX ON knowledge_bases (tenant_id);

-- The content columns describe the version that is being served; `incoming` holds the next until it has been read.
CREATE TABLE documents (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    assistant_id uuid NOT NULL,
    knowledge_base_id uuid NOT NULL REFERENCES knowledge_bases ON DELETE CASCADE,
    title varchar(500) NOT NULL,
    description text,
    source_type varchar(50) NOT NULL CHECK (source_type IN ('file', 'text', 'url', 'site', 'taught')),
    -- A hash of the file name, title or URL, by which a new version is known.
    source_key text NOT NULL,
    source_url text,
    file_path text,
    file_bucket varchar(100),
    mime_type varchar(100),
    file_size bigint,
    raw_content text,
    content_hash varchar(64),
    version integer NOT NULL DEFAULT 0,
    incoming jsonb,
    status varchar(20) NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'processing', 'ready', 'failed')),
    error_message text,
    processed_at timestamptz,
    chunk_count integer NOT NULL DEFAULT 0,
    token_count integer NOT NULL DEFAULT 0,
    metadata jsonb NOT NULL DEFAULT '{}',
    language varchar(10),
    page_limit integer,
    refresh_hours integer,
    refresh_at timestamptz,
    -- Set once every chunk has its vectors.
    embedding_model text,
    embedding_dimensions integer,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (knowledge_base_id, source_key)
);
CREATE INDEX ON documents (tenant_id);
CREATE INDEX ON documents (assistant_id, content_hash);
CREATE INDEX ON documents (refresh_at) WHERE refresh_at IS NOT NULL;

CREATE TABLE document_chunks (
    -- Derived from the document and the text, so a chunk that a new version leaves alone keeps its vectors.
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    knowledge_base_id uuid NOT NULL,
    chunk_index integer NOT NULL,
    content text NOT NULL,
    token_count integer NOT NULL,
    start_char integer,
    end_char integer,
    metadata jsonb NOT NULL DEFAULT '{}',
    -- What the file said, if the chunk has been edited in place.
    original_content text,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (assistant_id, id),
    UNIQUE (document_id, chunk_index) DEFERRABLE
);

CREATE TABLE products (
    id uuid PRIMARY KEY REFERENCES document_chunks ON DELETE CASCADE,  -- that of its chunk
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    document_id uuid NOT NULL,
    name text NOT NULL,
    sku text,
    variant text,
    price numeric,
    stock numeric,
    image_url text
);
CREATE INDEX ON products (assistant_id, id);

-- No index is shared by assistants, since filtering one loses most of its recall. A large assistant gets its own.
CREATE TABLE document_embeddings (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL,
    assistant_id uuid NOT NULL,
    chunk_id uuid NOT NULL,
    document_id uuid NOT NULL,
    knowledge_base_id uuid NOT NULL,
    -- A chunk has a vector for each of its questions or windows.
    part integer NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL,
    dimensions integer NOT NULL CHECK (dimensions = vector_dims(embedding)),
    model_used text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (assistant_id, chunk_id, part),
    FOREIGN KEY (assistant_id, chunk_id) REFERENCES document_chunks (assistant_id, id) ON DELETE CASCADE
) PARTITION BY HASH (assistant_id);

DO $$
BEGIN
    FOR remainder IN 0..31 LOOP
        EXECUTE format(
            'CREATE TABLE document_embeddings_p%s PARTITION OF document_embeddings
             FOR VALUES WITH (MODULUS 32, REMAINDER %s)', to_char(remainder, 'FM00'), remainder);
    END LOOP;
END $$;
