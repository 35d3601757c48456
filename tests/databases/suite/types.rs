//! Each type has the same value from a scan, a snapshot, the log and the sink.

use typed_table::prelude::*;

use crate::job::{Job, assert_says, printed};
use crate::server::{Database, Kind, PASSWORD};
use crate::{on, on_each_server};

on!([on_postgres = Postgres]: those_of_postgres);
on!([on_mariadb = MariaDb, on_mysql = MySql]: those_of_mysql);
on_each_server!(a_value_that_no_type_holds_is_an_error);

/// `sql!` takes only a literal, so each of the three scripts has the declaration.
macro_rules! check {
    ($db:expr, $rows:expr, $expected:expr, follow: $follow:literal, copy: $copy:literal) => {{
        let db: &Database = &$db;
        let insert = |first: usize| {
            let rows = (first..).zip($rows).map(|(id, row)| format!("({id}, {row})"));
            db.run(&format!("{}; INSERT INTO t VALUES {}", db.either("SET TIME ZONE 'UTC'", "SET time_zone = '+00:00'"), Vec::from_iter(rows).join(", ")));
        };
        let inserted = |first: usize| Vec::from_iter((first..).zip($expected).map(|(id, row)| format!("+I[{id}, {row}]")));
        let follow = |table: &str| {
            Job::of_changes(sql!($follow, port: u16 = db.kind.port(), password: &str = PASSWORD, name: String = db.name.clone(), table: String = table.to_owned()))
        };
        let expect = |job: &mut Job, rows: Vec<String>| job.expect(&Vec::from_iter(rows.iter().map(String::as_str)));
        insert(10);
        let mut job = follow("t");
        expect(&mut job, inserted(10));
        insert(20);
        expect(&mut job, inserted(20));
        job.stop();

        sql!($copy, url: String = db.url()).run_blocking().unwrap();
        let mut job = follow("copied");
        expect(&mut job, [inserted(10), inserted(20)].concat());
        job.stop();
    }};
}

fn those_of_postgres(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TYPE mood AS ENUM ('ok', 'so so'); CREATE DOMAIN price AS NUMERIC(9, 2);
         CREATE TABLE t (id INT PRIMARY KEY, a BOOL, b INT2, c INT8, d REAL, e FLOAT8, f NUMERIC, g price, h BYTEA, i DATE, j TIME,
                         k TIMESTAMP, l TIMESTAMPTZ, m UUID, n JSONB, o mood, p TEXT[], q INT[][], r price[]);
         CREATE TABLE copied (LIKE t INCLUDING ALL); CREATE TABLE appended (LIKE t)",
    );
    let rows = [
        r#"true, -32768, 9223372036854775807, 0.1, 1e-300, 12345678901234567890.0123456789, -0.5, '\x00ff5c', '0001-01-01',
           '23:59:59.999', '2024-02-29 12:00:00.000001', '2024-06-01 01:02:03.4+02', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
           '{"a": [1, "\n"]}', 'so so', ARRAY['a,b', '"\', NULL, 'NULL', ''], '{{1,2},{3,NULL}}', '{1.5}'"#,
        "NULL, NULL, NULL, 'NaN', '-Infinity', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL",
    ];
    let expected = [
        r#"true, -32768, 9223372036854775807, 0.1, 1.0E-300, 12345678901234567890.0123456789, -0.50, [0, -1, 92], 0001-01-01, 23:59:59.999, 2024-02-29T12:00:00.000001, 2024-05-31T23:02:03.400Z, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, {"a": [1, "\n"]}, so so, [a,b, "\, null, NULL, ], [[1, 2], [3, null]], [1.50]"#,
        "null, null, null, NaN, -Infinity, null, null, [], null, null, null, null, null, null, null, [], null, null",
    ];
    check!(db, rows, expected,
        follow: "CREATE TABLE t (id INT, a BOOLEAN, b SMALLINT, c BIGINT, d FLOAT, e DOUBLE, f DECIMAL(38, 10), g DECIMAL(9, 2), h BYTES,
                     i DATE, j TIME(3), k TIMESTAMP(6), l TIMESTAMP_LTZ(6), m STRING, n STRING, o STRING, p ARRAY<STRING>,
                     q ARRAY<ARRAY<INT>>, r ARRAY<DECIMAL(9, 2)>)
                 WITH ('connector' = 'postgres-cdc', 'hostname' = '127.0.0.1', 'port' = :port, 'username' = 'admin',
                     'password' = :password, 'database-name' = :name, 'table-name' = :table, 'slot.name' = :name);
                 SELECT * FROM t",
        copy: "CREATE TABLE t (id INT, a BOOLEAN, b SMALLINT, c BIGINT, d FLOAT, e DOUBLE, f DECIMAL(38, 10), g DECIMAL(9, 2), h BYTES,
                   i DATE, j TIME(3), k TIMESTAMP(6), l TIMESTAMP_LTZ(6), m STRING, n STRING, o STRING, p ARRAY<STRING>,
                   q ARRAY<ARRAY<INT>>, r ARRAY<DECIMAL(9, 2)>)
               WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't');
               CREATE TABLE appended WITH ('table-name' = 'appended') LIKE t;
               CREATE TABLE copied (PRIMARY KEY (id) NOT ENFORCED) WITH ('table-name' = 'copied') LIKE t;
               INSERT INTO appended SELECT * FROM t;
               INSERT INTO copied SELECT * FROM appended"
    );
}

fn those_of_mysql(kind: Kind) {
    let uuid = if kind == Kind::MariaDb { "UUID" } else { "CHAR(36)" };
    let (db, _server) = kind.database(&format!(
        r"CREATE TABLE t (id INT PRIMARY KEY, a BOOL, b MEDIUMINT, c INT UNSIGNED, d BIGINT UNSIGNED, e FLOAT, f DOUBLE, g DECIMAL(30, 10),
              h BINARY(4), i BLOB, j DATE, k TIME(3), l DATETIME(6), m TIMESTAMP(1) NULL, n YEAR, o BIT(10), p JSON, q ENUM('a', 'it''s, \\'),
              r SET('x', 'y', 'z'), s CHAR(100), u VARCHAR(9) CHARACTER SET latin1, v {uuid}, w POINT);
          CREATE TABLE copied LIKE t"
    ));
    let rows = [
        r#"true, -8388608, 4294967295, 18446744073709551615, 1.2345678, 1e-300, -12345678901234567890.0000000001, x'01', x'00ff',
           '1000-01-01', '23:59:59.990', '2024-02-29 12:00:00.000001', '2024-05-31 23:02:03.4', 2155, b'1000000001',
           '{"b": [1, 2.5, null, "\\n"], "aa": true}', 'it''s, \\', 'x,z', '🦀', 'é€', '6ccd780c-baba-1026-9564-5b8c65602400', POINT(1, 2)"#,
        "false, 1, NULL, NULL, NULL, NULL, 0.05, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', '', NULL, NULL, NULL",
    ];
    let expected = [
        r#"true, -8388608, 4294967295, 18446744073709551615, 1.2345678, 1.0E-300, -12345678901234567890.0000000001, [1, 0, 0, 0], [0, -1], 1000-01-01, 23:59:59.990, 2024-02-29T12:00:00.000001, 2024-05-31T23:02:03.400Z, 2155, 513, {"b": [1, 2.5, null, "\n"], "aa": true}, it's, \, x,z, 🦀, é€, 6ccd780c-baba-1026-9564-5b8c65602400"#,
        "false, 1, null, null, null, null, 0.0500000000, null, [], null, null, null, null, null, null, null, null, , , null, null",
    ];
    check!(db, rows, expected,
        follow: "CREATE TABLE t (id INT, a BOOLEAN, b INT, c BIGINT, d DECIMAL(20, 0), e FLOAT, f DOUBLE, g DECIMAL(30, 10), h BYTES, i BYTES,
                     j DATE, k TIME(3), l TIMESTAMP(6), m TIMESTAMP_LTZ(3), n INT, o INT, p STRING, q STRING, r STRING, s STRING, u STRING, v STRING)
                 WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = :port, 'username' = 'admin',
                     'password' = :password, 'database-name' = :name, 'table-name' = :table);
                 SELECT * FROM t",
        copy: "CREATE TABLE t (id INT, a BOOLEAN, b INT, c BIGINT, d DECIMAL(20, 0), e FLOAT, f DOUBLE, g DECIMAL(30, 10), h BYTES, i BYTES,
                   j DATE, k TIME(3), l TIMESTAMP(6), m TIMESTAMP_LTZ(3), n INT, o INT, p STRING, q STRING, r STRING, s STRING, u STRING, v STRING)
               WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't');
               CREATE TABLE copied (PRIMARY KEY (id) NOT ENFORCED) WITH ('table-name' = 'copied') LIKE t;
               INSERT INTO copied SELECT * FROM t"
    );
    let error =
        printed(sql!("SELECT * FROM t", t(w, c): (Option<Vec<u8>>, Option<i32>) = db.jdbc("t")))
            .unwrap_err();
    assert_says(&error, &["`w` is point there, which is not supported", "declare it BIGINT"]);
}

fn a_value_that_no_type_holds_is_an_error(kind: Kind) {
    let (db, _server) =
        kind.database("CREATE TABLE t (id INT PRIMARY KEY, day DATE, n DECIMAL(50, 5))");
    let never = db.either("'infinity'", "'0000-00-00'");
    db.run(&format!(
        "{}; INSERT INTO t VALUES (7, {never}, 0.001)",
        db.either("SELECT 1", "SET sql_mode = ''")
    ));
    macro_rules! error {
        ($sql:literal) => {
            printed(sql!($sql, url: String = db.url())).unwrap_err()
        };
    }
    let day = error!(
        "CREATE TABLE t (`day` DATE) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't'); SELECT * FROM t"
    );
    assert_says(&day, &["the key (\"7\")", "day", "is no value of the type DATE"]);
    let n = error!(
        "CREATE TABLE t (n DECIMAL(9, 2)) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't'); SELECT * FROM t"
    );
    assert_says(&n, &["0.001", "is no value of the type DECIMAL(9, 2)"]);
}
