"""Serve, grade and report on the SQLiteRust and InflateRust environments."""
