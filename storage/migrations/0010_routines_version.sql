-- Routines have a version from here on; those of format 1 are version 1. Format 1 does not read it, but it refuses a
-- database that has this migration, and so cannot put its own routines back.

INSERT INTO install_facts VALUES ('routines version', '1') ON CONFLICT DO NOTHING;
