"""The process: command line, intake, turns, outbox, chat commands, jobs and the HTTP API."""
