//! A job is killed again and again, and its server restarted, while the tables are being written.

use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, thread};

use futures::stream;
use typed_table::prelude::*;
use typed_table::{Checkpoints, Resumable};

use crate::server::{Database, Kind};
use crate::{on_each_server, with_cdc};

on_each_server!(nothing_is_lost_or_doubled);

const KILLS: usize = 50;
const RESTARTS: usize = 5;
const CUSTOMERS: usize = 200;
/// So many that the first kills are in the snapshot.
const ORDERS: usize = 40_000;
const EVENTS: u64 = 20_000;
const CHILD: &str = "TYPED_TABLE_KILLED_JOB";

const TABLES: &str = "
    CREATE TABLE customers (id INT PRIMARY KEY, region VARCHAR(9) NOT NULL);
    CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, amount BIGINT NOT NULL);
    CREATE TABLE joined (id INT PRIMARY KEY, region VARCHAR(9) NOT NULL, amount BIGINT NOT NULL);
    CREATE TABLE totals (region VARCHAR(9) PRIMARY KEY, orders BIGINT NOT NULL, total BIGINT NOT NULL);
    CREATE TABLE archive (n BIGINT NOT NULL)";

const JOIN: &str = "FROM orders o JOIN customers c ON c.id = o.customer";

#[derive(Table)]
struct Customer {
    #[table(primary_key)]
    id: i32,
    region: String,
}

#[derive(Table)]
struct Order {
    #[table(primary_key)]
    id: i32,
    customer: i32,
    amount: i64,
}

#[derive(Table)]
struct Joined {
    #[table(primary_key)]
    id: i32,
    region: String,
    amount: i64,
}

#[derive(Table)]
struct Total {
    #[table(primary_key)]
    region: String,
    orders: i64,
    total: i64,
}

#[derive(Table)]
struct Number {
    n: i64,
}

/// It is a test only so that the test below can run it as a process. Without `CHILD` it does nothing.
#[test]
#[ignore = "another test runs it"]
fn killed_job() {
    let Ok(setting) = env::var(CHILD) else { return };
    let [kind, name, directory] = setting.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{setting}")
    };
    let db = Database { kind: Kind::ALL[kind.parse::<usize>().unwrap()], name: name.to_owned() };
    let events = Resumable::new(|last: Option<u64>| {
        let (mut sender, events) = futures::channel::mpsc::channel(16);
        thread::spawn(move || {
            for n in last.map_or(0, |last| last + 1)..EVENTS {
                futures::executor::block_on(futures::SinkExt::send(
                    &mut sender,
                    (n, Number { n: n as i64 }),
                ))
                .unwrap();
                thread::sleep(Duration::from_millis(u64::from(n % 2 == 0)));
            }
        });
        futures::StreamExt::chain(events, stream::pending())
    });
    let checkpoints = Checkpoints::new(directory).interval(Duration::from_millis(30));
    with_cdc!(db, |cdc| {
        let program = sql!(
            "EXECUTE STATEMENT SET BEGIN
             INSERT INTO joined SELECT o.id, region, amount FROM orders o JOIN customers c ON c.id = o.customer
             ON CONFLICT DO DEDUPLICATE;
             INSERT INTO totals SELECT region, COUNT(*), SUM(amount) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY region;
             INSERT INTO archive SELECT n FROM events;
             END",
            customers: Change<Customer> = cdc("customers"),
            orders: Change<Order> = cdc("orders"),
            events: Number = events,
            joined: Change<Joined> = db.jdbc("joined"),
            totals: Change<Total> = db.jdbc("totals"),
            archive: Number = db.jdbc("archive"),
        );
        program.with_checkpoints(checkpoints).run_blocking().unwrap()
    });
}

fn change(random: &mut fastrand::Rng) -> String {
    let (order, other, customer) =
        (random.usize(..2 * ORDERS), random.usize(..2 * ORDERS), random.usize(..CUSTOMERS + 10));
    match random.u32(..20) {
        0 => format!("UPDATE customers SET region = 'r{}' WHERE id = {customer}", random.u32(..9)),
        1 if random.bool() => format!("DELETE FROM customers WHERE id = {customer}"),
        1 => format!("INSERT INTO customers VALUES ({customer}, 'new')"),
        2..5 => format!("DELETE FROM orders WHERE id = {order}"),
        5..8 => format!("UPDATE orders SET id = {other} WHERE id = {order}"),
        8..14 => format!(
            "INSERT INTO orders VALUES ({order}, {customer}, {})",
            random.i32(..1000).rem_euclid(1000)
        ),
        _ => format!(
            "UPDATE orders SET amount = amount + 1, customer = {customer} WHERE id BETWEEN {order} AND {order} + 3"
        ),
    }
}

/// Many statements fail, for a key that is taken or a server that is down.
fn write_until(db: &Database, is_over: &AtomicBool) {
    let mut random = fastrand::Rng::with_seed(7);
    while !is_over.load(Relaxed) {
        let Ok(mut client) = db.connect() else {
            thread::sleep(Duration::from_millis(50));
            continue;
        };
        while !is_over.load(Relaxed) && client.rows("ROLLBACK").is_ok() {
            let _ = client.rows(&format!(
                "BEGIN; {}; {}; COMMIT",
                change(&mut random),
                change(&mut random)
            ));
            thread::sleep(Duration::from_millis(3));
        }
    }
}

struct Process(Child);

impl Process {
    fn start(db: &Database, directory: &str) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command
            .args(["--ignored", "--exact", "--nocapture", "kills::killed_job"])
            .stdout(Stdio::null());
        Self(
            command
                .env(CHILD, format!("{} {} {directory}", db.kind as usize, db.name))
                .spawn()
                .unwrap(),
        )
    }

    #[track_caller]
    fn assert_running(&mut self) {
        assert!(self.0.try_wait().unwrap().is_none(), "the job has ended by itself");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn nothing_is_lost_or_doubled(kind: Kind) {
    let (db, _server) = kind.database_alone(TABLES);
    db.fill("customers", "n, CONCAT('r', n % 7)", CUSTOMERS);
    db.fill("orders", &format!("2 * n, n % {CUSTOMERS}, n % 100"), ORDERS);
    let (directory, is_over) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
    let start = || Process::start(&db, directory.path().to_str().unwrap());
    let mut random = fastrand::Rng::with_seed(3);

    thread::scope(|threads| {
        threads.spawn(|| write_until(&db, &is_over));
        let killer = threads.spawn(|| {
            for kill in 1..=KILLS {
                let mut job = start();
                thread::sleep(Duration::from_millis(random.u64(50..1000)));
                // The job must outlive its server, whether that stops or crashes.
                if kill % (KILLS / RESTARTS) == 0 {
                    kind.control(if kill % 20 == 0 { "kill" } else { "stop" });
                    kind.control("start");
                    thread::sleep(Duration::from_millis(1500));
                }
                job.assert_running();
            }
        });
        let outcome = killer.join();
        is_over.store(true, Relaxed);
        outcome.unwrap();
    });
    assert_ne!(db.rows("SELECT COUNT(*) FROM joined"), ["0"], "no run has got anywhere");

    let expected = [
        db.rows(&format!("SELECT region, COUNT(*), SUM(amount) {JOIN} GROUP BY region")),
        vec![format!("{EVENTS}, {EVENTS}")],
        db.rows(&format!("SELECT o.id, region, amount {JOIN}")),
    ];
    let queries = [
        "SELECT * FROM totals",
        "SELECT COUNT(*), COUNT(DISTINCT n) FROM archive",
        "SELECT * FROM joined",
    ];
    let (mut job, began) = (start(), Instant::now());
    for (sql, expected) in queries.iter().zip(expected) {
        while db.rows(sql) != expected {
            job.assert_running();
            assert!(
                began.elapsed() < Duration::from_secs(120),
                "`{sql}` gives {:.300}",
                db.rows(sql).join("; ")
            );
            thread::sleep(Duration::from_millis(200));
        }
    }
}
