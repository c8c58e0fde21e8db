ALTER TABLE conversations
    ADD called_at timestamptz, -- when staff were last alerted; handoff_at is when the customer began to wait
    ADD reminded_at timestamptz; -- set while the assistant's last message is the reminder that staff have the questions

-- It now takes the whole turn.
DROP FUNCTION IF EXISTS hand_over(uuid, text, text);

-- An approved gap opens again when knowledge no longer answers the question as it was taught.
ALTER TABLE gaps ADD taught_question text;
