CREATE OR REPLACE FUNCTION make_message_partitions(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '2s' SET timezone = 'UTC' AS $$
DECLARE
    month timestamptz;
    name text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('message partitions'));
    FOR month IN SELECT generate_series(date_trunc('month', since), until, '1 month') LOOP
        name := 'messages_' || to_char(month, 'YYYY_MM');
        IF NOT EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
                       WHERE inhparent = to_regclass('messages') AND relname = name) THEN
            EXECUTE format('CREATE TABLE %I PARTITION OF messages FOR VALUES FROM (%L) TO (%L)',
                           name, month, month + interval '1 month');
            -- Analysing these is slow, and no plan depends on them.
            EXECUTE format('ALTER TABLE %I ALTER raw_payload SET STATISTICS 0, ALTER content SET STATISTICS 0', name);
        END IF;
    END LOOP;
END $$;
