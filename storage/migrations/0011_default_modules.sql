-- Each module's own code says whether new assistants start with it.
ALTER TABLE modules ADD COLUMN is_default boolean NOT NULL DEFAULT false;
UPDATE modules SET is_default = true WHERE id IN ('chat', 'sale');
