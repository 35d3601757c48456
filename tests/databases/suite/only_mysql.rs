//! What is particular to MySQL and MariaDB.

use typed_table::Checkpoints;
use typed_table::connector::MySqlCdc;
use typed_table::prelude::*;

use crate::capture::{FIRST_ITEMS, ITEMS, Item, follow_items};
use crate::job::{Job, assert_says};
use crate::on;
use crate::server::{Database, Kind};

on!([on_mariadb = MariaDb, on_mysql = MySql]:
    a_purged_log_is_an_error,
    settings_that_keep_changes_from_the_log_are_errors,
    a_change_that_the_log_has_as_a_statement_is_noticed,
    a_cascade_is_followed_or_refused,
    a_key_is_the_same_in_the_snapshot_and_in_the_log,
    a_sink_overwrites_no_row_of_another_key,
    a_user_who_sees_only_some_columns_is_refused,
    a_prepared_transaction_counts_from_its_commit,
    a_label_that_the_catalog_has_lost_is_refused,
    json_has_the_same_numbers_in_the_snapshot_and_in_the_log,
    a_decimal_key_of_any_size_is_found_from_the_log,
    a_sink_refuses_a_float_that_rounds,
);

fn a_purged_log_is_an_error(kind: Kind) {
    let (db, _server) = kind.database_alone(ITEMS);
    let directory = tempfile::tempdir().unwrap();
    let start = || follow_items(&db, Some(Checkpoints::new(directory.path())));
    let mut job = start();
    job.expect(FIRST_ITEMS);
    db.run("FLUSH BINARY LOGS; DELETE FROM items WHERE id = 1");
    job.expect(&["-D[1, nut, 5]"]);
    job.stop();
    db.run("FLUSH BINARY LOGS");
    // A file stays for as long as the server thinks that a reader has it.
    while let files @ [_, .., last] = &db.rows("SHOW BINARY LOGS")[..] {
        db.run(&format!(
            "DELETE FROM items; PURGE BINARY LOGS TO '{}'",
            last.split(',').next().unwrap()
        ));
        assert!(files.len() < 1000);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    assert_says(
        &start().failure(),
        &["the log has been purged", "binlog_expire_logs_seconds", "remove the job's checkpoints"],
    );
}

fn settings_that_keep_changes_from_the_log_are_errors(kind: Kind) {
    let (db, _server) = kind.database_alone(ITEMS);
    db.run("SET GLOBAL binlog_row_image = 'MINIMAL'");
    let at_start = follow_items(&db, None).failure();
    db.run("SET GLOBAL binlog_row_image = 'FULL'");
    assert_says(&at_start, &["`binlog_row_image` is 'MINIMAL', and must be 'FULL'"]);

    let mut job = follow_items(&db, None);
    job.expect(FIRST_ITEMS);
    db.run("SET binlog_row_image = 'MINIMAL'; UPDATE items SET stock = 1");
    assert_says(&job.failure(), &["only a part of a row", "`FULL`"]);
}

fn a_change_that_the_log_has_as_a_statement_is_noticed(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    let mut job = follow_items(&db, None);
    job.expect(FIRST_ITEMS);
    db.run("SET binlog_format = 'STATEMENT'; UPDATE items SET stock = 6 WHERE id = 1");
    job.expect(&["-U[1, nut, 5]", "+U[1, nut, 6]"]);
    db.run("CREATE TABLE next LIKE items; INSERT INTO next VALUES (1, 'nut', 6), (3, 'pin', 1); RENAME TABLE items TO old, next TO items");
    job.expect(&["-D[2, bolt, null]", "+I[3, pin, 1]"]);
    job.stop();
}

fn follow_with_grant(db: &Database, grant: &str) -> Job {
    let name = &db.name;
    db.run(&format!(
        "CREATE USER {name} IDENTIFIED BY 'x'; GRANT {grant} ON items TO {name};
         GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {name}"
    ));
    let cdc = MySqlCdc::new(db.url(), "items").username(name).password("x");
    Job::of_changes(sql!("SELECT * FROM items", items: Change<Item> = cdc))
}

fn a_user_who_sees_only_some_columns_is_refused(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    db.run("ALTER TABLE items ADD hidden TEXT AFTER id");
    assert_says(
        &follow_with_grant(&db, "SELECT (id, name, stock)").failure(),
        &["the user needs `GRANT SELECT ON"],
    );
}

fn a_prepared_transaction_counts_from_its_commit(kind: Kind) {
    let (db, _server) = kind.database_alone(ITEMS);
    let prepare = |name: &str, id: i32| {
        let mut client = db.connect().unwrap();
        let insert = format!("INSERT INTO items VALUES ({id}, '{name}', 1)");
        client
            .rows(&format!("XA START '{name}'; {insert}; XA END '{name}'; XA PREPARE '{name}'"))
            .unwrap();
        client
    };
    let mut early = prepare("early", 3);
    let mut job = follow_items(&db, None);
    job.expect(FIRST_ITEMS);
    let (mut undone, mut kept) = (prepare("undone", 4), prepare("kept", 5));
    db.run("DELETE FROM items WHERE id = 1");
    job.expect(&["-D[1, nut, 5]"]);
    undone.rows("XA ROLLBACK 'undone'").unwrap();
    kept.rows("XA COMMIT 'kept'").unwrap();
    job.expect(&["+I[5, kept, 1]"]);
    let mut across = prepare("across", 6);
    early.rows("XA COMMIT 'early'").unwrap();
    job.expect(&["+I[3, early, 1]"]);
    across.rows("XA COMMIT 'across'").unwrap();
    job.expect(&["+I[6, across, 1]"]);
    db.run(
        "XA START 'one'; DELETE FROM items WHERE id = 3; XA END 'one'; XA COMMIT 'one' ONE PHASE",
    );
    job.expect(&["-D[3, early, 1]"]);
    job.stop();
}

fn follow_texts(db: &Database) -> Job {
    Job::of_changes(sql!("SELECT v FROM t", t(v): Change<(String,)> = MySqlCdc::new(db.url(), "t")))
}

fn a_label_that_the_catalog_has_lost_is_refused(kind: Kind) {
    let (db, _server) =
        kind.database("CREATE TABLE t (id INT PRIMARY KEY, v ENUM('👍', 'ok') NOT NULL)");
    assert_says(&follow_texts(&db).failure(), &["`v` is enum('?','ok')", "make it a VARCHAR"]);
}

fn json_has_the_same_numbers_in_the_snapshot_and_in_the_log(kind: Kind) {
    let (db, _server) = kind.database("CREATE TABLE t (id INT PRIMARY KEY, v JSON NOT NULL)");
    let powers = (-18..24)
        .flat_map(|power| ["1", "-2.5", "1.2345678901234567"].map(|own| format!("{own}e{power}")));
    db.run(&format!("INSERT INTO t VALUES (1, '[0.0, {}]')", Vec::from_iter(powers).join(", ")));
    let (mut job, row) = (follow_texts(&db), format!("+I[{}]", db.rows("SELECT v FROM t")[0]));
    job.expect(&[&row]);
    db.run("INSERT INTO t SELECT 2, v FROM t");
    job.expect(&[&row]);
    job.stop();
}

fn a_decimal_key_of_any_size_is_found_from_the_log(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TABLE t (a DECIMAL(65, 30), b DECIMAL(18, 9), c DECIMAL(10, 0), d DECIMAL(4, 4), v TEXT NOT NULL, PRIMARY KEY (a, b, c, d));
         INSERT INTO t VALUES (0, 0, 0, 0, 'a'), (-0.000000000000000000000000000001, -100, 1000000000, -0.01, 'b'),
                              (10000000000000000000000000000000200.5, 999999999.000000001, -10, 0.9999, 'c')",
    );
    let mut job = follow_texts(&db);
    job.expect(&["+I[a]", "+I[b]", "+I[c]"]);
    db.run("DELETE FROM t");
    job.expect(&["-D[a]", "-D[b]", "-D[c]"]);
    job.stop();
}

fn a_sink_refuses_a_float_that_rounds(kind: Kind) {
    let (db, _server) = kind.database("CREATE TABLE t (v DOUBLE(10, 2))");
    let program = sql!("INSERT INTO t VALUES (2.345e0)", t(v): (f64,) = db.jdbc("t"));
    assert_says(
        &program.run_blocking().unwrap_err().to_string(),
        &["`v` is double(10,2) there, which rounds"],
    );
}

fn a_cascade_is_followed_or_refused(kind: Kind) {
    let (db, _server) = kind.database(ITEMS);
    db.run("CREATE TABLE stocks (n INT PRIMARY KEY); INSERT INTO stocks VALUES (5);
            ALTER TABLE items ADD CONSTRAINT of_stock FOREIGN KEY (stock) REFERENCES stocks (n) ON DELETE CASCADE");
    let mut job = follow_with_grant(&db, "SELECT");
    if db.rows("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
        != ["innodb_native_foreign_keys, OFF"]
    {
        return assert_says(
            &job.failure(),
            &["the foreign key `of_stock`", "scan.ignore-cascades"],
        );
    }
    job.expect(FIRST_ITEMS);
    db.run("DELETE FROM stocks");
    job.expect(&["-D[1, nut, 5]"]);
}

fn a_key_is_the_same_in_the_snapshot_and_in_the_log(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TABLE t (a DECIMAL(9, 3) ZEROFILL, b BINARY(3), c DATETIME(2), d CHAR(5), e ENUM('z', 'a'), f INT(5) ZEROFILL,
                         g TIMESTAMP, h BIT(3), i TIME, j YEAR, n INT, PRIMARY KEY (a, b, c, d, e, f, g, h, i, j));
         INSERT INTO t VALUES (0.5, x'01', '2024-01-02 03:04:05.6', 'a ', 'a', 7, '2001-02-03 04:05:06', 5, '-100:02:03.0', 1999, 1)",
    );
    let cdc = MySqlCdc::new(db.url(), "t");
    let mut job = Job::of_changes(sql!("SELECT n FROM t", t(n): Change<(Option<i32>,)> = cdc));
    job.expect(&["+I[1]"]);
    db.run("UPDATE t SET n = 2");
    job.expect(&["-U[1]", "+U[2]"]);
    job.stop();
}

#[derive(Table)]
struct Count {
    #[table(primary_key)]
    name: String,
    n: i64,
}

fn a_sink_overwrites_no_row_of_another_key(kind: Kind) {
    let (db, _server) =
        kind.database("CREATE TABLE counts (name VARCHAR(9) PRIMARY KEY, n BIGINT)");
    let count = || {
        let names = [("ann",), ("Ann",), ("ann",)];
        let program = sql!("INSERT INTO counts SELECT name, COUNT(*) FROM t GROUP BY name", t(name): (&str,) = names, counts: Change<Count> = db.jdbc("counts"));
        program.run_blocking()
    };
    assert_says(
        &count().unwrap_err().to_string(),
        &["the row (\"ann\", \"2\")", "COLLATE utf8mb4_bin"],
    );
    db.run("ALTER TABLE counts MODIFY name VARCHAR(9) COLLATE utf8mb4_bin");
    count().unwrap();
    assert_eq!(db.rows("SELECT * FROM counts"), ["Ann, 1", "ann, 2"]);
}
