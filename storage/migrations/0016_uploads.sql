-- What an owner is told, and asked, after an upload.

-- The code of the refusal in `error_message`, by which it is translated.
ALTER TABLE documents ADD error_code text;

-- Two documents that list some of the same variants. Each pair has a row from either side.
CREATE TABLE document_overlaps (
    assistant_id uuid NOT NULL REFERENCES ai_assistants ON DELETE CASCADE,
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    other_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    shared integer NOT NULL, -- 0 once they no longer overlap: the row stays for `is_kept`
    other_variants integer NOT NULL,
    other_passages integer NOT NULL, -- its chunks that are not products
    is_kept boolean NOT NULL DEFAULT false, -- the owner chose to keep both
    PRIMARY KEY (document_id, other_id)
);
CREATE INDEX ON document_overlaps (other_id);
CREATE INDEX ON document_overlaps (assistant_id);

-- The part of `sold` that was sold before an upload gave the same count again.
ALTER TABLE stock_ledger ADD sold_before_upload numeric NOT NULL DEFAULT 0;
