//! The time from sending an `UPDATE` to seeing it in a view. It includes the server's own commit.

use std::time::{Duration, Instant};

use futures::executor::block_on;
use typed_table::Checkpoints;
use typed_table::connector::{MySqlCdc, PostgresCdc};
use typed_table::prelude::*;

use crate::server::Database;

const COMMITS: i64 = 1000;

#[derive(Table)]
struct Account {
    #[table(primary_key)]
    id: i32,
    balance: i64,
}

sql! {
    struct Total(accounts: Change<Account>) = "SELECT COALESCE(SUM(balance), 0) AS total FROM accounts";
}

pub fn measure() {
    for kind in crate::kinds() {
        let (db, _server) =
            kind.database("CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)");
        db.fill("accounts", "n, 0", COMMITS as usize);
        match db.is_postgres() {
            true => watch(&db, Total::query(PostgresCdc::new(db.url(), "accounts", &db.name))),
            false => watch(&db, Total::query(MySqlCdc::new(db.url(), "accounts"))),
        }
    }
}

fn watch(db: &Database, query: Query<impl PlanOf<Total> + Send + 'static>) {
    let (directory, handle) =
        (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), query.handle());
    let (mut view, job) = query.with_checkpoints(Checkpoints::new(directory.path())).materialize();
    let job = std::thread::spawn(|| job.run_blocking().unwrap());
    block_on(view.ready()).unwrap();
    let mut client = db.connect().unwrap();
    let delay = |commit: i64| {
        std::thread::sleep(Duration::from_millis(2));
        let start = Instant::now();
        client.rows(&format!("UPDATE accounts SET balance = 1 WHERE id = {commit}")).unwrap();
        while view.rows()[0].total <= commit {
            block_on(view.changed()).unwrap();
        }
        start.elapsed()
    };
    let mut delays = Vec::from_iter((0..COMMITS).map(delay));
    delays.sort();
    let [median, high] = [50, 99].map(|percent| delays[delays.len() * percent / 100]);
    println!(
        "{:?}: a commit is in the view after {median:.1?}, and 99 in 100 within {high:.1?}",
        db.kind
    );
    handle.stop();
    job.join().unwrap();
}
