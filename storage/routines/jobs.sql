-- Adds a background job in the caller's transaction. A job's priority is minus its place in its tenant's backlog,
-- counted up to a bound, so one shop's thousand jobs do not hold up another's first.
CREATE OR REPLACE FUNCTION enqueue_job(name text, tenant uuid, arguments jsonb, once text DEFAULT NULL,
                                       delay interval DEFAULT '0') RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pgqueuer (priority, entrypoint, payload, headers, dedupe_key, execute_after, status)
    SELECT -count(*), name, convert_to(arguments::text, 'UTF8'), jsonb_build_object('tenant', tenant),
           name || ':' || once, now() + delay, 'queued'
    FROM (SELECT FROM pgqueuer WHERE status = 'queued' AND headers ->> 'tenant' = tenant::text LIMIT 50) backlog
    ON CONFLICT DO NOTHING;
END $$;
