//! Changes from the log for each CPU second, beside Debezium's embedded engine.
//!
//! Each reader is a process that follows a table while the same transactions are made. It prints `ready` at the table's
//! one row, and at the end its CPU time for the changes after the warm-up.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use typed_table::Checkpoints;
use typed_table::connector::{MySqlCdc, PostgresCdc};
use typed_table::prelude::*;
use typed_table::value::{Decimal, Timestamp};

use crate::server::{Database, Kind};

/// Each inserts, updates or deletes so many rows.
const TRANSACTION: usize = 50;
/// Each inserts two transactions' rows, updates them, and deletes half of them.
const ROUNDS: usize = 4000;
const CHANGES: usize = 1 + ROUNDS * 5 * TRANSACTION;
const WARM_UP: usize = CHANGES * 2 / 5;
const CHILD: &str = "--child";

#[derive(Table)]
struct Item {
    #[table(primary_key)]
    id: i64,
    name: String,
    price: Decimal<12, 2>,
    stock: i32,
    made: Timestamp,
}

pub fn measure() {
    for kind in crate::kinds() {
        let ours = rate(kind, |db| {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command.args([CHILD, &(kind as usize).to_string(), &db.name]);
            command
        });
        let debezium = rate(kind, |db| {
            let (mut command, jars) = (Command::new("java"), std::env::var("DEBEZIUM").unwrap());
            command.args([
                "-XX:+UseParallelGC",
                "-cp",
                &format!("{jars}:{jars}/*"),
                "Peer",
                &kind.name(),
            ]);
            command.args([
                kind.port().to_string(),
                db.name.clone(),
                WARM_UP.to_string(),
                CHANGES.to_string(),
            ]);
            command
        });
        println!(
            "{kind:?}: {ours:.0} changes for each CPU second, Debezium {debezium:.0}, {:.1}x",
            ours / debezium
        );
    }
}

fn rate(kind: Kind, reader: impl FnOnce(&Database) -> Command) -> f64 {
    let time = if kind == Kind::Postgres { "TIMESTAMP" } else { "DATETIME(6)" };
    let (db, _server) = kind.database(&format!(
        "CREATE TABLE items (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, price DECIMAL(12, 2) NOT NULL,
                             stock INT NOT NULL, made {time} NOT NULL);
         INSERT INTO items VALUES (-1, 'first', 0, 0, '2025-01-01 00:00:00')"
    ));
    let mut child = reader(&db).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    let mut client = db.connect().unwrap();
    for first in (0..ROUNDS * 2 * TRANSACTION).step_by(TRANSACTION) {
        let row = |id| {
            format!(
                "({id}, 'an item with the number {id}', {}.99, 5, '2025-03-01 12:30:00.25')",
                id % 1000
            )
        };
        let range = format!("id BETWEEN {first} AND {}", first + TRANSACTION - 1);
        client
            .rows(&format!(
                "INSERT INTO items VALUES {}",
                Vec::from_iter((first..).take(TRANSACTION).map(row)).join(", ")
            ))
            .unwrap();
        client.rows(&format!("UPDATE items SET stock = stock - 1 WHERE {range}")).unwrap();
        if first.is_multiple_of(2 * TRANSACTION) {
            client.rows(&format!("DELETE FROM items WHERE {range}")).unwrap();
        }
    }
    let seconds: f64 = lines.next().unwrap().parse().unwrap();
    assert!(child.wait().unwrap().success());
    (CHANGES - WARM_UP) as f64 / seconds
}

pub fn run_if_child(words: &[String]) -> bool {
    let [CHILD, kind, name] = Vec::from_iter(words.iter().map(String::as_str))[..] else {
        return false;
    };
    let db = Database { kind: Kind::ALL[kind.parse::<usize>().unwrap()], name: name.to_owned() };
    match db.kind {
        Kind::Postgres => count(
            sql!("SELECT * FROM items", items: Change<Item> = PostgresCdc::new(db.url(), "items", name)),
        ),
        _ => count(
            sql!("SELECT * FROM items", items: Change<Item> = MySqlCdc::new(db.url(), "items")),
        ),
    }
    true
}

fn count(query: Query<impl Plan>) {
    let (directory, handle, mut changes, mut warm) =
        (tempfile::tempdir().unwrap(), query.handle(), 0, 0.0);
    let job = query.with_checkpoints(Checkpoints::new(directory.path())).for_each(|change| {
        // An update is one change, as it is for Debezium.
        changes += usize::from(change.kind != ChangeKind::UpdateBefore);
        match changes {
            _ if change.kind == ChangeKind::UpdateBefore => {}
            1 => println!("ready"),
            WARM_UP => warm = cpu_seconds(),
            CHANGES => handle.stop(),
            _ => {}
        }
    });
    job.run_blocking().unwrap();
    println!("{}", cpu_seconds() - warm);
}

/// Of all threads, in user space and in the kernel.
fn cpu_seconds() -> f64 {
    const TICKS_IN_A_SECOND: f64 = 100.0;
    let status = std::fs::read_to_string("/proc/self/stat").expect("this is Linux");
    let fields = status.rsplit(") ").next().unwrap().split(' ');
    fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
        / TICKS_IN_A_SECOND
}
