//! The time to append rows exactly once, beside one `COPY` of a text that is ready.

use std::fmt::Write as _;
use std::io::Write as _;
use std::time::Instant;

use typed_table::Checkpoints;
use typed_table::prelude::*;
use typed_table::value::{Decimal, Timestamp};

use crate::server::{Client, Kind};

const ROWS: i64 = 2_000_000;
const TURNS: usize = 5;

#[derive(Table)]
struct Sale {
    id: i64,
    name: String,
    price: Decimal<12, 2>,
    made: Timestamp,
}

pub fn measure() {
    let sale = |id: i64| Sale {
        id,
        name: format!("customer {}", id % 100_000),
        price: Decimal::from_unscaled((id % 100_000).into()).unwrap(),
        made: Timestamp::from_epoch_millis(1_740_000_000_001 + id * 10),
    };
    let (sales, mut text) = (Vec::from_iter((0..ROWS).map(sale)), String::new());
    for Sale { id, name, price, made } in &sales {
        writeln!(text, "{id}\t{name}\t{price}\t{made}").unwrap();
    }
    let (db, _server) = Kind::Postgres.database(
        "CREATE TABLE sales (id BIGINT, name TEXT, price DECIMAL(12, 2), made TIMESTAMP)",
    );
    let timed = |write: &dyn Fn()| {
        db.run("TRUNCATE sales");
        db.run("CHECKPOINT");
        let start = Instant::now();
        write();
        let time = start.elapsed().as_secs_f64();
        assert_eq!(db.rows("SELECT COUNT(*) FROM sales"), [ROWS.to_string()]);
        time
    };
    let copy = || {
        let Client::Postgres(mut client) = db.connect().unwrap() else { unreachable!() };
        let mut writer = client.copy_in("COPY sales FROM STDIN").unwrap();
        text.as_bytes().chunks(64 << 10).for_each(|piece| writer.write_all(piece).unwrap());
        writer.finish().unwrap();
    };
    let ours = || {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let program = sql!("INSERT INTO stored SELECT * FROM sales", sales: Sale = &sales, stored: Sale = db.jdbc("sales"));
        program.with_checkpoints(Checkpoints::new(directory.path())).run_blocking().unwrap();
    };
    let (ours, copy): (Vec<_>, Vec<_>) = (0..TURNS).map(|_| (timed(&ours), timed(&copy))).unzip();
    let ratio = crate::median(ours.iter().zip(&copy).map(|(ours, copy)| ours / copy).collect());
    println!(
        "{ROWS} rows appended in {:.2} s, by COPY in {:.2} s, {ratio:.2}x",
        crate::median(ours),
        crate::median(copy)
    );
}
