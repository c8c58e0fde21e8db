-- The Products page lists current variants by their words. Each rare filter has a small index of its own.

CREATE INDEX products_by_words ON products (assistant_id, words, id) INCLUDE (is_withdrawn, document_id)
    WHERE is_current;
CREATE INDEX products_unpriced ON products (assistant_id, words, id) WHERE is_current AND price IS NULL;
CREATE INDEX products_sold_out ON products (assistant_id, words, id) WHERE is_current AND stock = 0;
CREATE INDEX products_withdrawn ON products (assistant_id, words, id) WHERE is_current AND is_withdrawn;
CREATE INDEX products_edited ON products (assistant_id, words, id) WHERE is_current AND listed IS NOT NULL;
-- Cut short, since an index entry is limited and a file's cell is not.
CREATE INDEX products_by_category ON products (assistant_id, (left(details ->> 'category', 200) COLLATE "C"))
    WHERE is_current AND details ? 'category';
