-- may_send, in routines/conversations.sql, takes its place.
DROP FUNCTION IF EXISTS may_answer;
