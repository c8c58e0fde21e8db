-- API keys, invitations that can be listed, and what the operator does to shops.

ALTER TABLE tokens DROP CONSTRAINT tokens_purpose_check,
    ADD CHECK (purpose IN ('access', 'first_owner', 'invitation', 'link', 'oauth', 'reset')),
    ADD id uuid NOT NULL DEFAULT gen_random_uuid();
CREATE INDEX ON tokens (id) WHERE purpose = 'invitation';

-- Those to join a shop. One to sign up a new shop names none.
CREATE VIEW invitations AS
SELECT id, (data ->> 'tenant_id')::uuid AS tenant_id, data ->> 'role' AS role, user_id, created_at, expires_at
FROM tokens WHERE purpose = 'invitation' AND data ? 'tenant_id' AND expires_at > now();

-- A key acts as the person who made it, with the lower of its role and theirs.
CREATE TABLE api_keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('admin', 'manager', 'agent')),
    key_hash bytea NOT NULL UNIQUE,
    ending text NOT NULL, -- its last four characters, to tell it by
    last_used_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON api_keys (tenant_id);

-- The operator enters a shop as a user of that shop, so that nothing done there can touch the operator's own.
-- The row outlives the visit, since messages and notes name it.
ALTER TABLE users ADD visit_ends_at timestamptz, ADD CHECK ((status = 'visitor') = (visit_ends_at IS NOT NULL));

CREATE TABLE operator_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    operator text NOT NULL, -- an email
    action text NOT NULL
        CHECK (action IN ('created', 'plan', 'max_assistants', 'entered', 'reset_link', 'suspended', 'resumed')),
    detail text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON operator_log (tenant_id, id);

-- Suspension is written where a turn already looks: on each platform, and as a budget of nothing.
ALTER TABLE tenants ADD budget_on_resuming jsonb, ADD CHECK (status IN ('active', 'suspended'));
ALTER TABLE platforms ADD is_suspended boolean NOT NULL DEFAULT false;

CREATE FUNCTION hold_suspended_budget() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.status = 'active' THEN
        NEW.settings := NEW.settings || jsonb_build_object('monthly_budget', OLD.budget_on_resuming);
        NEW.budget_on_resuming := NULL;
        RETURN NEW;
    END IF;
    IF OLD.status = 'active' OR NEW.settings #> '{monthly_budget,tokens}' IS DISTINCT FROM '0' THEN
        NEW.budget_on_resuming := coalesce(NEW.settings -> 'monthly_budget', '{}');
    END IF;
    NEW.settings := NEW.settings || '{"monthly_budget": {"tokens": 0}}';
    RETURN NEW;
END $$;
CREATE TRIGGER hold_suspended_budget BEFORE UPDATE ON tenants FOR EACH ROW
WHEN ('suspended' IN (OLD.status, NEW.status)) EXECUTE FUNCTION hold_suspended_budget();

CREATE FUNCTION inherit_suspension() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.is_suspended := EXISTS (SELECT FROM tenants WHERE id = NEW.tenant_id AND status = 'suspended');
    RETURN NEW;
END $$;
CREATE TRIGGER inherit_suspension BEFORE INSERT ON platforms FOR EACH ROW EXECUTE FUNCTION inherit_suspension();
