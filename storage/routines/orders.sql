-- A shop whose plan the operator has not defined has the limits of `free`.
CREATE OR REPLACE FUNCTION plan_of(tenant uuid) RETURNS plans LANGUAGE sql STABLE AS $$
    SELECT coalesce(p.name, t.plan), coalesce(t.max_assistants, p.max_assistants), p.modules FROM tenants t
    LEFT JOIN LATERAL (SELECT * FROM plans WHERE name IN (t.plan, 'free') ORDER BY name = 'free' LIMIT 1) p ON true
    WHERE t.id = tenant
$$;

-- A new plan holds at once on every process.
CREATE OR REPLACE FUNCTION note_new_plan() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ai_assistants SET sales_version = sales_version + 1 WHERE tenant_id = new.id;
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER plan_changed AFTER UPDATE OF plan ON tenants
FOR EACH ROW WHEN (old.plan <> new.plan) EXECUTE FUNCTION note_new_plan();

-- The shop stays locked, so that two callers cannot both take its last place.
CREATE OR REPLACE FUNCTION has_room_for_assistant(tenant uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM tenants WHERE id = tenant FOR NO KEY UPDATE;
    RETURN (SELECT count(*) >= (plan_of(tenant)).max_assistants FROM ai_assistants WHERE tenant_id = tenant) IS NOT TRUE;
END $$;

-- Those that are switched on, within the plan, and have all that they depend on; each with when it or any of those ends.
CREATE OR REPLACE FUNCTION working_modules(assistant uuid) RETURNS TABLE (module_id text, until timestamptz)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE needs (module_id, needed) AS (
        SELECT id, id FROM modules
        UNION
        SELECT n.module_id, unnest(m.dependencies) FROM needs n JOIN modules m ON m.id = n.needed
    ), allowed AS (
        SELECT am.module_id, am.expires_at
        FROM assistant_modules am JOIN ai_assistants a ON a.id = am.assistant_id, plan_of(a.tenant_id) p
        WHERE a.id = assistant AND am.status = 'active' AND coalesce(am.expires_at > now(), true)
          AND coalesce(am.module_id = ANY (p.modules), true)
    )
    SELECT n.module_id, min(a.expires_at) FROM needs n LEFT JOIN allowed a ON a.module_id = n.needed
    GROUP BY n.module_id HAVING count(a.module_id) = count(*)
$$;

-- A count that differs from the last is a new one, and already lacks what was sold. The same count again is not.
CREATE OR REPLACE FUNCTION note_new_counts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- EXECUTE, since a plan made for one changed row would not do for a whole catalogue.
    EXECUTE $sql$
        WITH recounted AS (
            SELECT s.assistant_id, s.key, p.stock FROM stock_ledger s JOIN (
                SELECT assistant_id, key, min(stock) AS stock FROM changed WHERE is_current GROUP BY assistant_id, key
            ) p USING (assistant_id, key)
            WHERE s.counted IS DISTINCT FROM p.stock ORDER BY s.key FOR NO KEY UPDATE OF s)
        UPDATE stock_ledger s SET counted = r.stock, sold = 0 FROM recounted r
        WHERE (s.assistant_id, s.key) = (r.assistant_id, r.key)
    $sql$;
    RETURN NULL;
END $$;
CREATE OR REPLACE TRIGGER counts_added AFTER INSERT ON products REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION note_new_counts();
CREATE OR REPLACE TRIGGER counts_changed AFTER UPDATE ON products REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION note_new_counts();

CREATE OR REPLACE FUNCTION queue_delivery(tenant uuid, delivery uuid) RETURNS void LANGUAGE sql AS $$
    SELECT enqueue_job('deliver_webhook', tenant, jsonb_build_object('delivery_id', delivery, 'attempts', 0))
$$;

-- Queues a delivery to each of the shop's webhooks that wants the event, in the caller's transaction.
CREATE OR REPLACE FUNCTION queue_webhooks(tenant uuid, contact uuid, happened text, details jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    delivery uuid;
BEGIN
    FOR delivery IN
        INSERT INTO webhook_deliveries (tenant_id, webhook_id, contact_id, event, data)
        SELECT tenant, id, contact, happened, details FROM webhooks WHERE tenant_id = tenant AND happened = ANY (events)
        RETURNING id
    LOOP
        PERFORM queue_delivery(tenant, delivery);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION queue_handoff_webhooks(conversation uuid, reason text, question text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM queue_webhooks(c.tenant_id, k.id, 'conversation.handed_over', jsonb_build_object(
        'conversation_id', c.id, 'assistant_id', c.assistant_id, 'reason', reason, 'question', question,
        'contact', jsonb_build_object('id', k.id, 'name', k.name, 'phone', k.phone)))
    FROM conversations c JOIN contacts k ON k.id = c.contact_id
    WHERE c.id = conversation AND EXISTS (SELECT FROM webhooks WHERE tenant_id = c.tenant_id);
END $$;

-- JSON null drops the draft. One that staff made into an order while the turn ran is not brought back.
CREATE OR REPLACE FUNCTION keep_order_draft(conversation uuid, draft jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE conversations SET order_draft = nullif(draft, 'null')
    WHERE id = conversation AND NOT EXISTS (SELECT FROM orders WHERE id = (draft ->> 'id')::uuid);
END $$;
