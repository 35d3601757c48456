//! A filter with a projection, a grouped aggregate and a tumbling window.
//!
//! The loops use the hash function that the library uses, which is faster than the standard one.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDateTime};
use foldhash::HashMap;
use futures::executor::block_on;
use futures::{StreamExt, stream};
use typed_table::prelude::*;

use crate::measure::{Bench, Digest};

const ROWS: usize = 1_000_000;
const NAMES: u32 = 1000;

#[derive(Table)]
struct Purchase {
    #[table(rowtime, delay = "1s")]
    at: NaiveDateTime,
    name: String,
    price: i64,
    quantity: i32,
}

/// The same rows for a query that has no use for their time.
#[derive(Table)]
struct Sale {
    name: String,
    price: i64,
    quantity: i32,
}

pub fn run(bench: &mut Bench) {
    let mut random = fastrand::Rng::with_seed(1);
    let purchase = |row: usize| Purchase {
        at: DateTime::from_timestamp_millis(row as i64 + random.i64(0..500)).unwrap().naive_utc(),
        name: format!("customer-{}", random.u32(0..NAMES)),
        price: random.i64(1..1000),
        quantity: random.i32(1..10),
    };
    let purchases: Vec<Purchase> = (0..ROWS).map(purchase).collect();
    let sale = |p: &Purchase| Sale { name: p.name.clone(), price: p.price, quantity: p.quantity };
    let sales: Vec<Sale> = purchases.iter().map(sale).collect();
    filter(bench, &sales);
    aggregate(bench, &sales);
    window(bench, &purchases);
}

/// Runs the query through `.for_each()` and through its owned `Stream`, beside `plain`.
macro_rules! compare {
    ($bench:ident, $name:literal, $plain:expr, $query:expr, |$row:ident| $number:expr) => {{
        let lent = || {
            let mut digest = Digest::default();
            let job = $query.for_each(|Change { row: $row, .. }| digest.add($row.name, $number));
            job.run_blocking().unwrap();
            digest
        };
        let owned = || {
            let (mut digest, mut changes) = (Digest::default(), $query.changelog());
            block_on(async {
                while let Some(Ok(Change { row: $row, .. })) = changes.next().await {
                    digest.add(&$row.name, $number);
                }
            });
            digest
        };
        $bench.compare(
            $name,
            ROWS,
            &[("plain loop", &$plain), ("for_each", &lent), ("owned Stream", &owned)],
        );
    }};
}

fn filter(bench: &mut Bench, sales: &[Sale]) {
    let plain = || {
        let mut digest = Digest::default();
        for sale in sales.iter().filter(|sale| sale.price >= 500) {
            digest.add(&sale.name, sale.price * i64::from(sale.quantity));
        }
        digest
    };
    compare!(
        bench,
        "filter and projection",
        plain,
        sql!("SELECT name, price * quantity AS total FROM sales WHERE price >= 500", sales: Sale = stream::iter(sales)),
        |row| row.total
    );
}

fn aggregate(bench: &mut Bench, sales: &[Sale]) {
    let plain = || {
        let (mut digest, mut groups) =
            (Digest::default(), HashMap::<String, (i64, i64)>::default());
        for Sale { name, price, .. } in sales {
            if let Some((count, total)) = groups.get_mut(name) {
                digest.add(name, *count + *total);
                (*count, *total) = (*count + 1, *total + price);
                digest.add(name, *count + *total);
            } else {
                groups.insert(name.clone(), (1, *price));
                digest.add(name, 1 + price);
            }
        }
        digest
    };
    compare!(
        bench,
        "grouped aggregate",
        plain,
        sql!("SELECT name, COUNT(*) AS n, SUM(price) AS total FROM sales GROUP BY name", sales: Sale = stream::iter(sales)),
        |row| row.n + row.total
    );
}

fn window(bench: &mut Bench, purchases: &[Purchase]) {
    const SIZE: i64 = 10_000;
    let plain = || {
        let mut digest = Digest::default();
        let mut windows = BTreeMap::<i64, HashMap<String, (i64, i64)>>::new();
        let mut emit = |start: i64, groups: HashMap<String, (i64, i64)>| {
            groups
                .iter()
                .for_each(|(name, (count, total))| digest.add(name, start + count + total));
        };
        let mut watermark = i64::MIN;
        for Purchase { at, name, price, .. } in purchases {
            let time = at.and_utc().timestamp_millis();
            let start = time - time.rem_euclid(SIZE);
            if start + SIZE - 1 > watermark {
                let groups = windows.entry(start).or_default();
                match groups.get_mut(name) {
                    Some((count, total)) => (*count, *total) = (*count + 1, *total + price),
                    None => drop(groups.insert(name.clone(), (1, *price))),
                }
            }
            watermark = watermark.max(time - 1000);
            while let Some(first) =
                windows.first_entry().filter(|first| first.key() + SIZE - 1 <= watermark)
            {
                emit(*first.key(), first.remove());
            }
        }
        windows.into_iter().for_each(|(start, groups)| emit(start, groups));
        digest
    };
    compare!(
        bench,
        "tumbling window",
        plain,
        sql!(
            "SELECT window_start, name, COUNT(*) AS n, SUM(price) AS total
             FROM TUMBLE(TABLE purchases, DESCRIPTOR(at), INTERVAL '10' SECOND)
             GROUP BY window_start, window_end, name",
            purchases: Purchase = stream::iter(purchases),
        ),
        |row| row.window_start.epoch_millis() + row.n + row.total
    );
}
