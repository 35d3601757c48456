//! Accounts in two tables only transfer money, so each reader must always see the same sum.

use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::thread;
use std::time::{Duration, Instant};

use typed_table::prelude::*;
use typed_table::{QuerySet, View};

use crate::job::Job;
use crate::server::{Database, Kind};
use crate::{on_each_server, with_cdc};

on_each_server! { in_a_view, in_a_view_on_workers, in_a_view_of_a_named_query, in_a_view_of_a_set, in_a_table }

const ACCOUNTS: usize = 3000;
const SUM: i64 = 2 * 100 * ACCOUNTS as i64;

#[derive(Table)]
struct Account {
    #[table(primary_key)]
    id: i32,
    balance: i64,
}

sql! {
    struct Banks(here: Change<Account>, there: Change<Account>) =
        "SELECT bank, SUM(balance) AS total FROM (SELECT 1 AS bank, balance FROM here UNION ALL SELECT 2, balance FROM there)
         GROUP BY bank";
}

#[derive(Table)]
struct Total {
    #[table(primary_key)]
    bank: i32,
    total: i64,
}

/// Now and then a transaction is too large to come in one batch.
fn transfer(random: &mut fastrand::Rng) -> String {
    let [from, to] = [(); 2].map(|()| random.usize(..ACCOUNTS));
    match random.u32(..100) {
        0 => "BEGIN; UPDATE here SET balance = balance - 1; UPDATE there SET balance = balance + 1; COMMIT".to_owned(),
        amount => format!(
            "BEGIN; UPDATE here SET balance = balance - {amount} WHERE id = {from};
             UPDATE there SET balance = balance + {amount} WHERE id = {to}; COMMIT"
        ),
    }
}

/// `start` gives a job, and a way to read its totals by bank. The transfers begin before the snapshot.
fn check<Read: FnMut() -> Vec<i64>>(kind: Kind, start: impl FnOnce(&Database) -> (Job, Read)) {
    let (db, _server) = kind.database(
        "CREATE TABLE here (id INT PRIMARY KEY, balance BIGINT NOT NULL); CREATE TABLE there (id INT PRIMARY KEY, balance BIGINT NOT NULL);
         CREATE TABLE totals (bank INT PRIMARY KEY, total BIGINT NOT NULL)",
    );
    ["here", "there"].iter().for_each(|table| db.fill(table, "n, 100", ACCOUNTS));

    let (mut job, mut read) = thread::scope(|threads| {
        // The transfers end when the sender is dropped, also by a panic.
        let ((_sender, stop), db) = (mpsc::channel::<()>(), &db);
        threads.spawn(move || {
            let (mut client, mut random) = (db.connect().unwrap(), fastrand::Rng::with_seed(1));
            while stop.recv_timeout(Duration::from_millis(2)) == Err(Timeout) {
                client.rows(&transfer(&mut random)).unwrap();
            }
        });
        let ((mut job, mut read), mut seen) = (start(db), Vec::new());
        let mut count_versions = || {
            let start = Instant::now();
            while start.elapsed() < Duration::from_millis(50) {
                let totals = read();
                assert!(totals.is_empty() || totals.iter().sum::<i64>() == SUM, "{totals:?}");
                seen.extend(Some(totals).filter(|totals| seen.last() != Some(totals)));
            }
            seen.len() >= 100
        };
        job.await_equal(&mut count_versions, true);

        (job, read)
    });
    let expected = ["here", "there"].map(|table| {
        db.rows(&format!("SELECT SUM(balance) FROM {table}"))[0].parse::<i64>().unwrap()
    });
    job.await_equal(&mut read, expected);
    job.stop();
}

fn totals_of<K>(view: View<Banks, K>) -> Box<dyn FnMut() -> Vec<i64>>
where
    K: 'static,
{
    Box::new(move || view.rows().iter().map(|row| row.total).collect())
}

macro_rules! viewed {
    ($query:expr) => {{
        let query = $query;
        let handle = query.handle();
        let (view, job) = query.materialize();
        (Job::spawn(handle, job), totals_of(view))
    }};
}

fn in_a_view(kind: Kind) {
    check(kind, |db| with_cdc!(db, |cdc| viewed!(Banks::query(cdc("here"), cdc("there")))));
}

fn in_a_view_on_workers(kind: Kind) {
    check(kind, |db| {
        with_cdc!(db, |cdc| viewed!(Banks::query(cdc("here"), cdc("there")).with_parallelism(2)))
    });
}

fn in_a_view_of_a_named_query(kind: Kind) {
    check(kind, |db| {
        with_cdc!(db, |cdc| viewed!(
            sql!("SELECT * FROM banks" => Banks, banks: Banks = Banks::query(cdc("here"), cdc("there")))
        ))
    });
}

fn in_a_view_of_a_set(kind: Kind) {
    check(kind, |db| {
        with_cdc!(db, |cdc| {
            let mut set = QuerySet::new();
            let (banks, shared) = Banks::query(cdc("here"), cdc("there")).share();
            let _first = set.view("banks", banks);
            let view =
                set.view("copy", sql!("SELECT * FROM banks" => Banks, banks: Banks = &shared));
            (Job::of_program(set.into_program()), totals_of(view))
        })
    });
}

fn in_a_table(kind: Kind) {
    check(kind, |db| {
        let job = with_cdc!(db, |cdc| {
            Job::of_program(sql!(
                "INSERT INTO totals SELECT * FROM banks",
                banks: Banks = Banks::query(cdc("here"), cdc("there")),
                totals: Change<Total> = db.jdbc("totals"),
            ))
        });
        let mut client = db.connect().unwrap();
        let read = move || {
            let rows = client.rows("SELECT bank, total FROM totals").unwrap();
            rows.iter().map(|row| row[3..].parse().unwrap()).collect()
        };
        (job, read)
    });
}
