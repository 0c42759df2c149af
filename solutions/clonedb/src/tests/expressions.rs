use super::check;

#[test]
fn arithmetic_stays_integral_until_it_overflows() {
    check(
        "SELECT 7 / 2, -7 / 2, 7 / 2.0, 7 % -4, 7.9 % 2, 1 / 0 => 3, -3, 3.5, 3, 1.0, NULL
         SELECT 9223372036854775807 + 1, typeof(-9223372036854775808) => 9.223372036854776e18, 'integer'
         SELECT '12 monkeys' + 1, '1.5' * 2, 'none' - 1 => 13, 3.0, -1
         SELECT 1 << 4, -16 >> 2, 1 << 64, 6 & 3, 6 | 3, ~5 => 16, -4, 0, 2, 7, -6
         SELECT abs(-9223372036854775808) => ERR",
    );
}

#[test]
fn precedence() {
    check(
        "SELECT 2 + 3 * 4, 2 * 3 || 4, NOT 1 = 2, 1 OR 0 AND 0, 5 BETWEEN 1 AND 9 = 1 => 14, 68, 1, 1, 1",
    );
}

#[test]
fn logic_has_three_values() {
    check(
        "SELECT NULL AND 0, NULL AND 1, NULL OR 1, NULL OR 0, NOT NULL => 0, NULL, 1, NULL, NULL
         SELECT NULL = NULL, NULL IS NULL, 8 IS TRUE, NULL IS NOT FALSE => NULL, 1, 1, 1
         SELECT 8 IN (8, NULL), 9 IN (8, NULL), NULL IN (), 9 NOT IN (4 + 4, NULL) => 1, NULL, 0, NULL
         SELECT CASE NULL WHEN NULL THEN 'same' ELSE 'unknown' END => 'unknown'",
    );
}

#[test]
fn affinity_converts_stored_and_compared_values() {
    check(
        "CREATE TABLE t(i BIGINT, r DOUBLE, s VARCHAR(9), b)
         INSERT INTO t VALUES ('20.0', '20', 20, '20')
         SELECT * FROM t => 20, 20.0, '20', '20'
         SELECT i = '20', +i = '20', s = 20, s < 3, b = 20, b = i FROM t => 1, 0, 1, 1, 0, 1
         SELECT CAST('3.9z' AS INT), CAST('4.0' AS DECIMAL), CAST(1e20 AS TEXT) => 3, 4, '1.0e+20'",
    );
}

#[test]
fn collations() {
    check(
        "CREATE TABLE t(word TEXT COLLATE NOCASE)
         INSERT INTO t VALUES ('pear'), ('Quince'), ('PEAR')
         SELECT DISTINCT word FROM t ORDER BY 1 => 'pear'; 'Quince'
         SELECT count(*) FROM t WHERE word = 'Pear' => 2
         SELECT count(*) FROM t WHERE word = 'Pear' COLLATE BINARY => 0",
    );
}

#[test]
fn scalar_functions() {
    check(
        "SELECT substr('héllo', 2, 3), substr('hello', -2), substr('hello', 3, -2) => 'éll', 'lo', 'he'
         SELECT trim('xxaxx', 'x'), replace('aXa', 'a', 'b'), instr('héllo', 'l') => 'a', 'bXb', 3
         SELECT round(2.5), round(0.125, 2), max(1, 'a'), min(1, NULL), nullif(4, 4) => 3.0, 0.13, 'a', NULL, NULL
         SELECT 'Plum' LIKE 'p%M', '5%' LIKE '_!%' ESCAPE '!', 'Plum' GLOB '[a-z]*' => 1, 1, 0
         SELECT coalesce(NULL, 2, abs(-9223372036854775808)) => 2
         SELECT length(1, 2) => ERR",
    );
}
