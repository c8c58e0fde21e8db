-- However a count is renewed, what was sold before its last upload goes with the rest of `sold`.
CREATE OR REPLACE FUNCTION limit_sold_before_upload() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.sold_before_upload := greatest(NEW.sold, 0);
    RETURN NEW;
END $$;
CREATE OR REPLACE TRIGGER sold_fell BEFORE UPDATE ON stock_ledger
FOR EACH ROW WHEN (NEW.sold_before_upload > greatest(NEW.sold, 0)) EXECUTE FUNCTION limit_sold_before_upload();
