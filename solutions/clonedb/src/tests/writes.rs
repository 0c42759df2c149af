use super::check;

const STOCK: &str = "
    CREATE TABLE stock(id INTEGER PRIMARY KEY, code UNIQUE, count NOT NULL DEFAULT 1 CHECK (count >= 0))
    INSERT INTO stock(code) VALUES ('nut'), ('bolt')
";

#[track_caller]
fn check_stock(script: &str) {
    check(&format!("{STOCK}{script}"));
}

#[test]
fn a_failed_statement_changes_nothing() {
    check_stock(
        "INSERT INTO stock(code) VALUES ('pin'), ('nut') => ERR
         INSERT INTO stock VALUES ('one', 'pin', 1) => ERR
         UPDATE stock SET count = 1 - id => ERR
         UPDATE stock SET count = NULL => ERR
         CREATE UNIQUE INDEX by_count ON stock(count) => ERR
         SELECT * FROM stock => 1, 'nut', 1; 2, 'bolt', 1",
    );
}

#[test]
fn conflict_clauses() {
    check_stock(
        "INSERT OR IGNORE INTO stock(code) VALUES ('nut'), (NULL), (NULL)
         INSERT OR FAIL INTO stock(code) VALUES ('pin'), ('pin') => ERR
         REPLACE INTO stock VALUES (1, 'bolt', NULL)
         SELECT * FROM stock => 1, 'bolt', 1; 3, NULL, 1; 4, NULL, 1; 5, 'pin', 1",
    );
}

#[test]
fn writes_read_the_table_as_it_was() {
    check_stock(
        "INSERT INTO stock SELECT id + 2, code || 's', 5 FROM stock
         UPDATE stock SET count = id, id = count + id * 10 WHERE count = 5
         DELETE FROM stock WHERE id < (SELECT avg(id) FROM stock)
         SELECT rowid, code, count FROM stock => 35, 'nuts', 3; 45, 'bolts', 4",
    );
}

#[test]
fn transactions() {
    check_stock(
        "BEGIN
         DELETE FROM stock
         CREATE TABLE extra AS SELECT 1 AS one
         ROLLBACK
         SELECT count(*) FROM stock => 2
         SELECT one FROM extra => ERR
         COMMIT => ERR",
    );
}

#[test]
fn triggers() {
    check_stock(
        "CREATE TABLE log(entry)
         CREATE TRIGGER note AFTER UPDATE OF count ON stock BEGIN INSERT INTO log VALUES (old.count || '>' || new.count); END
         CREATE TRIGGER guard BEFORE DELETE ON stock WHEN old.count > 1 BEGIN SELECT RAISE(ABORT, 'in use'); END
         UPDATE stock SET count = 4 WHERE code = 'bolt'
         UPDATE stock SET code = upper(code)
         DELETE FROM stock => ERR
         SELECT entry, (SELECT count(*) FROM stock) FROM log => '1>4', 2
         DROP TABLE stock
         DROP TRIGGER note => ERR",
    );
}

#[test]
fn a_view_is_written_only_through_its_triggers() {
    check_stock(
        "CREATE VIEW codes AS SELECT code FROM stock
         INSERT INTO codes VALUES ('pin') => ERR
         CREATE TRIGGER put INSTEAD OF INSERT ON codes BEGIN INSERT INTO stock(code) VALUES (new.code); END
         INSERT INTO codes VALUES ('pin')
         SELECT * FROM codes ORDER BY 1 => 'bolt'; 'nut'; 'pin'",
    );
}

#[test]
fn object_names() {
    check_stock(
        "CREATE TABLE STOCK(x) => ERR
         CREATE TABLE IF NOT EXISTS stock(x)
         CREATE INDEX stock ON stock(count) => ERR
         CREATE TABLE twice(x, X) => ERR
         DROP VIEW stock => ERR
         DROP INDEX IF EXISTS absent
         REINDEX absent => ERR",
    );
}
