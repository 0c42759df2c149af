use super::check;

const PETS: &str = "
    CREATE TABLE owner(id INTEGER PRIMARY KEY, name TEXT)
    INSERT INTO owner VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Cy')
    CREATE TABLE pet(id INTEGER, kind TEXT, age INTEGER)
    INSERT INTO pet VALUES (1, 'cat', 3), (1, 'dog', 9), (2, 'cat', 6), (NULL, 'eel', NULL)
";

#[track_caller]
fn check_pets(script: &str) {
    check(&format!("{PETS}{script}"));
}

#[test]
fn names_resolve_to_columns_before_aliases() {
    check_pets(
        "SELECT age * 2 AS twice FROM pet WHERE twice > 12 => 18
         SELECT -age AS age FROM pet WHERE age > 3 ORDER BY age => -9; -6
         SELECT id FROM owner, pet => ERR
         SELECT owner.id FROM owner AS o => ERR",
    );
}

#[test]
fn joins() {
    check_pets(
        "SELECT * FROM owner NATURAL JOIN pet WHERE age = 6 => 2, 'Bo', 'cat', 6
         SELECT name, kind FROM owner o LEFT JOIN pet p ON p.id = o.id AND age > 7 ORDER BY 1 => 'Ann', 'dog'; 'Bo', NULL; 'Cy', NULL
         SELECT name FROM owner LEFT JOIN pet USING (id) WHERE kind IS NULL => 'Cy'
         SELECT count(*) FROM (pet a CROSS JOIN pet b) WHERE a.id = b.id => 5",
    );
}

#[test]
fn a_join_of_64_tables_is_reordered() {
    // Written so that no table is related to its neighbours in the list.
    let tables: Vec<_> = (0..64).map(|n| format!("ring r{}", n * 27 % 64)).collect();
    let links: Vec<_> = (1..64).map(|n| format!("r{}.next = r{n}.id", n - 1)).collect();
    check(&format!(
        "CREATE TABLE ring(id, next)
         INSERT INTO ring VALUES (0, 1), (1, 2), (2, 3), (3, 4), (4, 0)
         SELECT r63.id FROM {} WHERE {} AND r40.id = 0 => 3",
        tables.join(", "),
        links.join(" AND "),
    ));
}

#[test]
fn aggregates() {
    check_pets(
        "SELECT count(*), count(age), count(DISTINCT kind), sum(age), avg(age) FROM pet => 4, 3, 3, 18, 6.0
         SELECT count(*), sum(age), total(age), kind FROM pet WHERE 0 => 0, NULL, 0.0, NULL
         SELECT kind, group_concat(age, '+') FROM pet GROUP BY 1 HAVING count(*) > 1 => 'cat', '3+6'
         SELECT kind, max(age) FROM pet => 'dog', 9
         SELECT sum(9223372036854775807) FROM pet => ERR
         SELECT kind FROM pet WHERE count(*) > 1 => ERR",
    );
}

#[test]
fn subqueries_and_views() {
    check_pets(
        "SELECT (SELECT max(age) FROM pet WHERE id = o.id) FROM owner o => 9; 6; NULL
         SELECT name FROM owner o WHERE NOT EXISTS (SELECT 1 FROM pet WHERE id = o.id) => 'Cy'
         SELECT name FROM owner WHERE id NOT IN (SELECT id FROM pet) =>
         SELECT (SELECT sum(pet.age)) FROM pet => 18
         CREATE VIEW cat(years) AS SELECT age FROM pet WHERE kind = 'cat'
         WITH old AS (SELECT * FROM cat WHERE years > 4) SELECT years FROM old => 6
         SELECT (SELECT * FROM owner) => ERR",
    );
}

#[test]
fn compounds_order_and_limits() {
    check_pets(
        "SELECT id FROM pet UNION SELECT id FROM owner ORDER BY id DESC => 3; 2; 1; NULL
         SELECT id FROM owner EXCEPT SELECT id FROM pet UNION ALL SELECT 3 => 3; 3
         SELECT id FROM owner INTERSECT SELECT age FROM pet => 3
         SELECT kind FROM pet ORDER BY age NULLS LAST LIMIT 2 OFFSET 2 => 'dog'; 'eel'
         SELECT 1 UNION SELECT 1, 2 => ERR",
    );
}

#[test]
fn indexes_find_what_a_scan_finds() {
    let rows: Vec<_> = (1..=60).map(|n| format!("({n}, {}, '{}')", n % 7, n % 5)).collect();
    let mut script = format!(
        "CREATE TABLE t(k INTEGER PRIMARY KEY, a INTEGER, b TEXT)
         CREATE INDEX by_a_b ON t(a, b DESC)
         INSERT INTO t VALUES {}\n",
        rows.join(", ")
    );
    for write in ["UPDATE t SET a = NULL WHERE k % 9 = 0", "DELETE FROM t WHERE a = 3 AND b < 2"] {
        script += write;
        for filter in ["a = '3'", "a = 3 AND b > 1", "a IN (1, 6)", "a IS NULL", "k IN (2, 2.5)"] {
            // No index serves a condition under OR.
            let [indexed, scanned] =
                ["", " OR 0"].map(|or| format!("(SELECT total(k) FROM t WHERE {filter}{or})"));
            script += &format!("\nSELECT {indexed} = {scanned}, {scanned} > 0 => 1, 1\n");
        }
    }
    check(&script);
}
