-- Shops, their people, their assistants and their platforms.

CREATE TABLE industries (
    id text PRIMARY KEY,
    name text NOT NULL,
    description text,
    icon text,
    default_config jsonb NOT NULL DEFAULT '{"tone": "friendly"}',
    sort_order integer NOT NULL DEFAULT 0,
    is_active boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO industries (id, name, description, icon, sort_order) VALUES
    ('fashion', 'Thời trang', 'Áo quần, giày, túi và phụ kiện', '👗', 1),
    ('f&b', 'F&B', 'Quán ăn, cà phê và thực phẩm', '🍜', 2),
    ('beauty', 'Làm đẹp', 'Mỹ phẩm, chăm sóc da và spa', '💄', 3),
    ('tech', 'Công nghệ', 'Thiết bị điện tử và phần mềm', '💻', 4),
    ('services', 'Dịch vụ', 'Tư vấn và các dịch vụ chuyên môn', '🧰', 5),
    ('education', 'Giáo dục', 'Lớp học và khóa đào tạo', '📚', 6),
    ('health', 'Sức khỏe', 'Phòng khám, nhà thuốc và thể hình', '🩺', 7),
    ('real_estate', 'Bất động sản', 'Mua bán và cho thuê nhà đất', '🏠', 8),
    ('travel', 'Du lịch', 'Tour, lưu trú và vé đi lại', '🧳', 9),
    ('general', 'Khác', 'Mọi ngành còn lại', '🏪', 99);

CREATE TABLE modules (
    id text PRIMARY KEY,
    name text NOT NULL,
    description text,
    icon text,
    price_monthly numeric(10, 2) NOT NULL DEFAULT 0,
    features jsonb NOT NULL DEFAULT '[]',
    dependencies text[] NOT NULL DEFAULT '{}',
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'unavailable')),
    sort_order integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO modules (id, name, description, price_monthly, dependencies, status, sort_order) VALUES
    ('chat', 'AI-CHAT', 'Trả lời khách trên mọi nền tảng', 200000, '{}', 'active', 1),
    ('sale', 'AI-SALE', 'Lên đơn và gợi ý mua thêm', 300000, '{chat}', 'active', 2),
    ('marketing', 'AI-MARKETING', 'Quảng cáo và chiến dịch', 500000, '{chat}', 'unavailable', 3),
    ('ship', 'AI-SHIP', 'Giao hàng và theo dõi vận đơn', 200000, '{sale}', 'unavailable', 4),
    ('tax', 'AI-TAX', 'Hóa đơn và thuế', 300000, '{sale}', 'unavailable', 5),
    ('call', 'AI-CALL', 'Cuộc gọi tự động', 400000, '{chat}', 'unavailable', 6),
    ('research', 'AI-RESEARCH', 'Tìm hiểu thị trường và đối thủ', 300000, '{}', 'unavailable', 7);

CREATE TABLE tenants (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    email text NOT NULL UNIQUE,
    phone text,
    plan text NOT NULL DEFAULT 'free',
    max_assistants integer NOT NULL DEFAULT 1,
    settings jsonb NOT NULL DEFAULT
        '{"timezone": "Asia/Ho_Chi_Minh", "language": "vi", "notifications": {"email": true}}',
    status text NOT NULL DEFAULT 'active',
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);

-- One sign-in for each email: a person who works in several shops has a row in each, with the same password.
CREATE TABLE users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    email text NOT NULL CHECK (email = lower(email)),
    password_hash text,
    name text NOT NULL,
    avatar_url text,
    role text NOT NULL DEFAULT 'agent' CHECK (role IN ('owner', 'admin', 'manager', 'agent')),
    permissions jsonb NOT NULL DEFAULT '[]',
    is_operator boolean NOT NULL DEFAULT false,
    status text NOT NULL DEFAULT 'active',
    last_login timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, email)
);
CREATE INDEX ON users (email);

-- Sign-ins, one-time links and link codes, all kept only as hashes.
CREATE TABLE tokens (
    token_hash bytea PRIMARY KEY,
    purpose text NOT NULL CHECK (purpose IN ('access', 'first_owner', 'invitation', 'link', 'oauth')),
    user_id uuid REFERENCES users ON DELETE CASCADE,
    data jsonb NOT NULL DEFAULT '{}',
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tokens (user_id);

-- Recent wrong passwords and codes, by a hash of who tried.
CREATE TABLE attempts (
    key bytea PRIMARY KEY,
    drained_at timestamptz NOT NULL -- when all their tries are back
);

CREATE TABLE ai_assistants (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    industry_id text NOT NULL DEFAULT 'general' REFERENCES industries,
    name text NOT NULL,
    slug text NOT NULL,
    avatar_url text,
    description text,
    config jsonb NOT NULL DEFAULT '{}',
    knowledge_version bigint NOT NULL DEFAULT 0,
    is_default boolean NOT NULL DEFAULT false,
    total_conversations bigint NOT NULL DEFAULT 0,
    total_messages bigint NOT NULL DEFAULT 0,
    status text NOT NULL DEFAULT 'active',
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, slug),
    UNIQUE (tenant_id, id)
);
CREATE UNIQUE INDEX one_default_assistant ON ai_assistants (tenant_id) WHERE is_default;

CREATE TABLE assistant_modules (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    module_id text NOT NULL REFERENCES modules,
    config jsonb NOT NULL DEFAULT '{}',
    activated_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    status text NOT NULL DEFAULT 'active',
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (assistant_id, module_id)
);

CREATE TABLE platforms (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    assistant_id uuid NOT NULL,
    type text NOT NULL,
    name text NOT NULL,
    external_id text NOT NULL,
    linked_id text,
    credentials text, -- encrypted; erased on disconnecting
    options jsonb NOT NULL DEFAULT '{}',
    send_rate double precision, -- NULL: the adapter's own
    ai_mode_enabled boolean NOT NULL DEFAULT false,
    ai_mode_config jsonb NOT NULL DEFAULT '{}',
    ai_mode_until timestamptz, -- when ai_mode_enabled switches back
    webhook_url text, -- as last registered
    webhook_secret text, -- encrypted
    cursor jsonb,
    -- 'error': its credentials are dead. An error_message on an active platform is a warning.
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'error', 'disconnected')),
    last_sync timestamptz,
    error_message text,
    warning_until timestamptz,
    version bigint NOT NULL DEFAULT 1, -- rises when running processes must load it again
    connected_at timestamptz NOT NULL DEFAULT now(),
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (tenant_id, assistant_id) REFERENCES ai_assistants (tenant_id, id) ON DELETE CASCADE,
    UNIQUE (tenant_id, type, external_id),
    CHECK ((credentials IS NULL) = (status = 'disconnected'))
);
CREATE UNIQUE INDEX one_platform_one_assistant ON platforms (type, external_id) WHERE status <> 'disconnected';
CREATE UNIQUE INDEX one_owner_of_linked_account ON platforms (type, linked_id) WHERE status <> 'disconnected';
CREATE INDEX ON platforms (assistant_id);
CREATE INDEX ON platforms (ai_mode_until) WHERE ai_mode_until IS NOT NULL;

-- Work that one process at a time may do, such as polling an account.
CREATE TABLE leases (
    name text PRIMARY KEY,
    token uuid NOT NULL,
    expires_at timestamptz NOT NULL
);

-- What `scapbot apply` last wrote, so that it can tell a change in the file from a change made elsewhere.
CREATE TABLE applied_values (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    path text NOT NULL,
    value jsonb NOT NULL,
    PRIMARY KEY (tenant_id, path)
);

CREATE TABLE model_usage (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    day date NOT NULL, -- in UTC
    model text NOT NULL,
    calls bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost numeric(16, 8) NOT NULL, -- US dollars
    PRIMARY KEY (tenant_id, day, model)
);
