//! A sum of decimals for each key, beside a loop over `rust_decimal`.

use foldhash::HashMap;
use rust_decimal::Decimal;
use typed_table::prelude::*;

use crate::measure::{Bench, Digest};

const ROWS: usize = 1_000_000;

#[derive(Table)]
struct Payment {
    account: i32,
    #[table(sql_type = "DECIMAL(10, 2)")]
    amount: Decimal,
}

pub fn run(bench: &mut Bench) {
    let mut random = fastrand::Rng::with_seed(2);
    let mut payment = || Payment {
        account: random.i32(0..1000),
        amount: Decimal::new(random.i64(1..10_000_000), 2),
    };
    let payments: Vec<Payment> = (0..ROWS).map(|_| payment()).collect();
    total(bench, &payments);
    by_account(bench, &payments);
}

/// Emits what the query does: the sum before, if there was one, and the sum after.
#[inline(always)]
fn add(sum: &mut Option<Decimal>, amount: Decimal, digest: &mut Digest) {
    let after = sum.map_or(amount, |before| {
        digest.add("", before.mantissa() as i64);
        before + amount
    });
    digest.add("", sum.insert(after).mantissa() as i64);
}

fn total(bench: &mut Bench, payments: &[Payment]) {
    let plain = || {
        let (mut digest, mut sum) = (Digest::default(), None);
        payments.iter().for_each(|payment| add(&mut sum, payment.amount, &mut digest));
        digest
    };
    let lent = || {
        let mut digest = Digest::default();
        let query = sql!("SELECT SUM(amount) AS total FROM payments", payments: Payment = payments);
        let job = query.for_each(|change| {
            digest.add("", change.row.total.map_or(0, |total| total.unscaled() as i64))
        });
        job.run_blocking().unwrap();
        digest
    };
    bench.compare("decimal sum", ROWS, &[("loop", &plain), ("for_each", &lent)]);
}

fn by_account(bench: &mut Bench, payments: &[Payment]) {
    let plain = || {
        let (mut digest, mut sums) = (Digest::default(), HashMap::default());
        for payment in payments {
            add(sums.entry(payment.account).or_default(), payment.amount, &mut digest);
        }
        digest
    };
    let lent = || {
        let mut digest = Digest::default();
        let query = sql!("SELECT SUM(amount) AS total FROM payments GROUP BY account", payments: Payment = payments);
        query
            .for_each(|change| digest.add("", change.row.total.unscaled() as i64))
            .run_blocking()
            .unwrap();
        digest
    };
    bench.compare("decimal sum by key", ROWS, &[("loop", &plain), ("for_each", &lent)]);
}
