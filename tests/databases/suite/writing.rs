//! The `jdbc` sink.

use std::time::Duration;

use futures::channel::mpsc::unbounded;
use typed_table::prelude::*;
use typed_table::{Checkpoints, durable_channel};

use crate::job::{Job, assert_says};
use crate::on_each_server;
use crate::server::{Database, Kind};

on_each_server! {
    a_table_with_a_key_is_kept_exact,
    names_and_values_stay_text,
    all_differences_are_listed_at_once,
    a_refused_row_is_named_and_its_commit_undone,
    a_refused_row_waits_in_the_checkpoint,
    a_time_is_not_rounded,
    a_unique_value_can_pass_to_another_key,
    a_lost_connection_is_made_again,
    a_wrong_password_is_not_shown,
}

fn a_table_with_a_key_is_kept_exact(kind: Kind) {
    let (db, _server) = kind.database("CREATE TABLE top (name VARCHAR(9), half INT, total BIGINT, note INT DEFAULT 3, PRIMARY KEY (half, name))");
    let (sender, sales) = unbounded();
    let mut job = Job::of_program(sql!(
        "CREATE TABLE top (name STRING, half INT, total BIGINT, PRIMARY KEY (name, half) NOT ENFORCED)
         WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 'top', 'sink.buffer-flush.max-rows' = '100');
         INSERT INTO top SELECT name, half, SUM(amount) FROM sales GROUP BY name, half HAVING SUM(amount) > 0",
        url: String = format!("jdbc:{}", db.url()),
        sales(name, half, amount): (String, i32, i64) = sales,
    ));
    let mut sell = |sales: &[(&str, i32, i64)], expected: &[&str]| {
        sales.iter().for_each(|&(name, half, amount)| {
            sender.unbounded_send((name.to_owned(), half, amount)).unwrap()
        });
        job.await_equal(|| db.rows("SELECT * FROM top"), expected);
    };
    sell(
        &[("Ann", 1, 5), ("Bo", 1, 2), ("Ann", 2, 1)],
        &["Ann, 1, 5, 3", "Ann, 2, 1, 3", "Bo, 1, 2, 3"],
    );
    sell(
        &[("Ann", 1, 5), ("Bo", 1, -2), ("Cy", 1, 1), ("Cy", 1, -1)],
        &["Ann, 1, 10, 3", "Ann, 2, 1, 3"],
    );
}

#[derive(Table, Clone)]
struct Odd {
    #[table(primary_key, rename = "a\"b`c; --")]
    key: String,
    #[table(rename = "select")]
    text: Option<String>,
}

fn names_and_values_stay_text(kind: Kind) {
    let (db, _server) = kind.database("SELECT 1");
    let (table, key, text) = db.either(
        (r#""x""y`z""#, r#""a""b`c; --""#, r#""select""#),
        (r#"`x"y``z`"#, r#"`a"b``c; --`"#, "`select`"),
    );
    db.run(&format!("CREATE TABLE {table} ({key} VARCHAR(40) PRIMARY KEY, {text} TEXT); CREATE TABLE log ({key} TEXT, {text} TEXT)"));
    let texts = ["'); DROP TABLE log; --", "\\N", "\\.", "a\tb\nc\rd\\", "", "$1 ? 🦀"];
    let rows = texts.map(|text| Odd { key: text.to_owned(), text: Some(text.to_owned()) });
    sql!("INSERT INTO t SELECT * FROM s", s: Odd = rows.clone(), t: Odd = db.jdbc("x\"y`z"))
        .run_blocking()
        .unwrap();
    let appending = sql!(
        "CREATE TABLE log (`a\"b``c; --` STRING, `select` STRING) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 'log');
         INSERT INTO log SELECT * FROM s",
        url: String = db.url(),
        s: Odd = rows,
    );
    appending.run_blocking().unwrap();
    let expected = crate::job::sorted(texts.map(|text| format!("{text}, {text}")).to_vec());
    assert_eq!(
        [db.rows(&format!("SELECT * FROM {table}")), db.rows("SELECT * FROM log")],
        [expected.clone(), expected]
    );
}

fn all_differences_are_listed_at_once(kind: Kind) {
    let (db, _server) = kind.database(
        "CREATE TABLE t (id INT PRIMARY KEY, name INT, price DECIMAL(9, 2), needed INT NOT NULL)",
    );
    let program = sql!(
        "CREATE TABLE t (id INT, name STRING, price DECIMAL(9, 3), gone INT, PRIMARY KEY (id, name) NOT ENFORCED)
         WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't');
         INSERT INTO t VALUES (1, 'a', 1.5, 1)",
        url: String = db.url(),
    );
    let expected = [
        "`name` is declared STRING",
        "`price` is declared DECIMAL(9, 3)",
        "it has no column `gone`",
        "the key is declared as (`id`, `name`), and its primary key is (`id`)",
        "`needed` needs a value there",
    ];
    assert_says(&program.run_blocking().unwrap_err().to_string(), &expected);
}

const LIMITED: &str = "CREATE TABLE t (n INT, CONSTRAINT not_700 CHECK (n <> 700))";

#[derive(Table)]
struct Number {
    n: i32,
}

fn a_refused_row_is_named_and_its_commit_undone(kind: Kind) {
    let (db, _server) = kind.database(LIMITED);
    let program = sql!("INSERT INTO t SELECT * FROM s", s(n): (i32,) = (0..1000).map(|n| (n,)), t: Number = db.jdbc("t"));
    assert_says(
        &program.run_blocking().unwrap_err().to_string(),
        &["writing `t`", "refuses the row (\"700\")", "not_700"],
    );
    assert_eq!(db.rows("SELECT COUNT(*) FROM t"), ["0"]);
}

fn a_refused_row_waits_in_the_checkpoint(kind: Kind) {
    let (db, _server) = kind.database(LIMITED);
    let directory = tempfile::tempdir().unwrap();
    let start = || {
        let (sender, numbers) = durable_channel();
        let program =
            sql!("INSERT INTO t SELECT * FROM s", s: Number = numbers, t: Number = db.jdbc("t"));
        (sender, Job::of_program(program.with_checkpoints(Checkpoints::new(directory.path()))))
    };
    let (sender, job) = start();
    futures::executor::block_on(sender.send(Number { n: 1 })).unwrap();
    futures::executor::block_on(sender.send(Number { n: 700 })).unwrap_err();
    assert_says(&job.failure(), &["refuses the row (\"700\")"]);

    db.run("ALTER TABLE t DROP CONSTRAINT not_700");
    // Without its note that a commit has succeeded, a job makes it again.
    for _ in 0..2 {
        let (_sender, mut job) = start();
        let notes = || {
            let files =
                directory.path().join("job-1").read_dir().unwrap().map(|file| file.unwrap().path());
            Vec::from_iter(files.filter(|path| path.to_string_lossy().contains("committed-")))
        };
        job.await_equal(|| notes().len(), 1);
        let kept = tempfile::tempdir().unwrap();
        copy_files(&directory.path().join("job-1"), kept.path());
        job.stop();
        std::fs::remove_dir_all(directory.path().join("job-1")).unwrap();
        copy_files(kept.path(), &directory.path().join("job-1"));
        assert_eq!(db.rows("SELECT * FROM t"), ["1", "700"]);
    }
}

fn copy_files(from: &std::path::Path, to: &std::path::Path) {
    std::fs::create_dir_all(to).unwrap();
    for file in from
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
        .filter(|file| !file.file_name().to_string_lossy().starts_with("committed-"))
    {
        std::fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}

fn a_time_is_not_rounded(kind: Kind) {
    let (db, _server) = kind.database("CREATE TABLE t (at_time TIME(0))");
    let program = sql!(
        "CREATE TABLE t (at_time TIME(3)) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 't');
         INSERT INTO t VALUES (TIME '10:00:00.000'), (TIME '10:00:00.600')",
        url: String = db.url(),
    );
    assert_says(
        &program.run_blocking().unwrap_err().to_string(),
        &["10:00:00.600", "would round", "at_time"],
    );

    db.run(&format!("CREATE TABLE fine (made {})", db.either("TIMESTAMP", "DATETIME(6)")));
    let program = sql!(
        "CREATE TABLE fine (made TIMESTAMP(9)) WITH ('connector' = 'jdbc', 'url' = :url, 'table-name' = 'fine');
         INSERT INTO fine VALUES (TIMESTAMP '2025-01-01 10:00:00.000000100')",
        url: String = db.url(),
    );
    assert_says(&program.run_blocking().unwrap_err().to_string(), &["has nanoseconds", "made"]);
}

#[derive(Table)]
struct Seat {
    #[table(primary_key)]
    id: i32,
    seat: i32,
}

fn a_unique_value_can_pass_to_another_key(kind: Kind) {
    let (db, _server) = kind.database("CREATE TABLE seats (id INT PRIMARY KEY, seat INT UNIQUE)");
    db.fill("seats", "n, n", 600);
    let write = |seat: fn(i32) -> i32| {
        let (rows, directory) =
            (Vec::from_iter((0..600).map(|id| (id, seat(id)))), tempfile::tempdir().unwrap());
        let program = sql!("INSERT INTO seats SELECT * FROM t", t(id, seat): (i32, i32) = rows, seats: Change<Seat> = db.jdbc("seats"));
        program.with_checkpoints(Checkpoints::new(directory.path())).run_blocking()
    };
    write(|id| id + 1).unwrap();
    let all_taken_twice = write(|_| 1).unwrap_err().to_string();
    assert_says(&all_taken_twice, &["the server refuses the row"]);
    assert_eq!(db.rows("SELECT COUNT(*) FROM seats WHERE seat = id + 1"), ["600"]);
}

pub fn end_connections(db: &Database) {
    if db.is_postgres() {
        return db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
    }
    for id in db.rows("SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()") {
        let _ = db.connect().unwrap().rows(&format!("KILL {id}"));
    }
}

fn a_lost_connection_is_made_again(kind: Kind) {
    let (db, _server) = kind.database(LIMITED);
    let (sender, numbers) = unbounded();
    let mut job = Job::of_program(
        sql!("INSERT INTO t SELECT * FROM s", s: Number = numbers, t: Number = db.jdbc("t")),
    );
    for n in 1..4 {
        sender.unbounded_send(Number { n }).unwrap();
        job.await_equal(|| db.rows("SELECT COUNT(*) FROM t"), [n.to_string()]);
        // The answer to the commit must have arrived, or the job could not know its outcome.
        std::thread::sleep(Duration::from_millis(200));
        end_connections(&db);
    }
    job.stop();
}

fn a_wrong_password_is_not_shown(kind: Kind) {
    let (db, _server) = kind.database(LIMITED);
    let table = typed_table::connector::Jdbc::new(db.url_as("admin", "secret2"), "t");
    assert_says(&format!("{table:?}"), &["table-name"]);
    let program = sql!("INSERT INTO t VALUES (1)", t: Number = table);
    assert_says(&program.explain(), &["Sink"]);
    let error = program.run_blocking().unwrap_err();
    assert_says(&format!("{error} {error:?}"), &["writing `t`", "127.0.0.1", "admin"]);
}
