-- Variants are listed by their words and found by id or key, so this index only slowed uploads.

DROP INDEX products_assistant_id_id_idx;
