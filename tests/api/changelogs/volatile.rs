//! A retraction carries the row that was emitted, though its values would now be computed otherwise.

use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

use ChangeKind::*;
use typed_table::prelude::*;
use typed_table::{Lookup, ManualClock};

use super::{on_workers, parallelisms, table};
use crate::changes::Folded;
use crate::trials::{for_trials, stopping, tried_printed};

/// Random changes that end with the deletion of every row.
fn up_and_down(random: &mut fastrand::Rng) -> Vec<Change<(i32, i32)>> {
    let mut rows = Folded::default();
    let mut changes: Vec<_> = (0..20)
        .flat_map(|_| rows.change(random, |random| (random.i32(0..3), random.i32(0..2))))
        .collect();
    changes.extend(rows.rows().iter().map(|row| Change::new(Delete, *row)));
    changes
}

#[typed_table::function(volatile)]
fn tickets(_key: i32) -> impl Iterator<Item = i32> {
    static NEXT: AtomicI32 = AtomicI32::new(0);
    let first = NEXT.fetch_add(1, Relaxed);
    first..first + first % 3
}

#[test]
fn projections_filters_joins_and_table_functions_retract_what_they_gave() {
    let mut given = 0;
    for_trials(|random| {
        let changes = up_and_down(random);
        for workers in parallelisms() {
            let query = || {
                sql!(
                    "SELECT k, UUID() FROM t WHERE RAND() < 0.7
                 UNION ALL SELECT k, CAST(SUM(RAND_INTEGER(9)) AS STRING) FROM t GROUP BY k
                 UNION ALL SELECT a.k, 'pair' FROM t AS a JOIN t AS b ON a.k = b.k AND RAND() < 0.5 + a.v * b.v
                 UNION ALL SELECT k, CAST(n AS STRING) FROM t, LATERAL TABLE(tickets(k)) AS f(n)",
                    t(k, v): Change<(i32, i32)> = stopping(&changes),
                    fn tickets,
                )
            };
            let changes = tried_printed(|| on_workers(query(), workers));
            assert!(table(&changes).is_empty());
            given += changes.len();
        }
    });
    assert!(given > 10_000);
}

#[test]
fn every_deletion_reaches_a_sink_with_a_key() {
    #[derive(Table)]
    struct Stamped {
        #[table(primary_key)]
        k: i32,
        token: String,
    }
    let changes = [Insert, Delete]
        .into_iter()
        .flat_map(|kind| (0..2000).map(move |k| Change::new(kind, (k,))));
    let mut out = Vec::new();
    let program = sql!(
        "INSERT INTO o SELECT k, UUID() || CAST(CURRENT_TIMESTAMP AS STRING) FROM t ON CONFLICT DO DEDUPLICATE",
        t(k): Change<(i32,)> = changes,
        o: Change<Stamped> = &mut out,
    );
    assert_eq!(program.run_blocking().unwrap().losses(), []);
    assert_eq!(out.iter().filter(|change| change.kind == Delete).count(), 2000);
}

#[test]
fn the_time_of_a_result_survives_a_snapshot() {
    sql! { struct Counts(t(k): (i32,)) = "SELECT k, COUNT(*) AS n, UNIX_TIMESTAMP() AS seen FROM t GROUP BY k"; }
    let (clock, mut changes) = (ManualClock::default(), Vec::new());
    let mut query = Counts::by_hand().unwrap().with_clock(&clock);
    for _ in 0..2 {
        query.push(Counts::T, &(1,)).unwrap();
        changes.extend(query.changes().unwrap().map(|change| change.to_string()));
        clock.advance(Duration::from_secs(5));
        query = Counts::by_hand()
            .unwrap()
            .with_clock(&clock)
            .restore(&query.snapshot().unwrap())
            .unwrap();
    }
    assert_eq!(changes, ["+I[1, 1, 0]", "-U[1, 1, 0]", "+U[1, 2, 5]"]);
}

#[test]
fn a_lookup_join_retracts_the_partners_that_it_found() {
    for_trials(|random| {
        let (calls, changes) = (Cell::new(0), up_and_down(random));
        let prices = || {
            Lookup::new(|k: i32| {
                let call = calls.replace(calls.get() + 1);
                std::future::ready(Ok::<_, std::io::Error>(
                    (0..call % 3).map(|_| (k, call)).collect::<Vec<_>>(),
                ))
            })
        };
        let query = || {
            sql!(
                "SELECT o.k, p.price FROM (SELECT *, PROCTIME() AS pt FROM t) AS o
                 LEFT JOIN prices FOR SYSTEM_TIME AS OF o.pt AS p ON p.k = o.k",
                t(k, v): Change<(i32, i32)> = stopping(&changes),
                prices(k, price): (i32, i32) = prices(),
            )
        };
        let changes = tried_printed(query);
        assert!(changes.len() > 20 && table(&changes).is_empty());
    });
}

#[test]
fn a_temporal_join_retracts_the_version_that_it_has_since_dropped() {
    #[derive(Table)]
    struct Order {
        #[table(rowtime, delay = "1ms")]
        at: i64,
        k: i32,
    }
    #[derive(Table)]
    struct Rate {
        #[table(primary_key)]
        k: i32,
        #[table(rowtime, delay = "1ms")]
        at: i64,
        rate: i32,
    }
    sql! {
        struct Priced(o: Change<Order>, r: Rate) = "SELECT r.rate FROM o JOIN r FOR SYSTEM_TIME AS OF o.`at` ON o.k = r.k";
    }
    let mut query = Priced::by_hand().unwrap();
    for (at, rate) in [(0, 1), (20, 2), (90, 3)] {
        query.push(Priced::R, &Rate { k: 1, at, rate }).unwrap();
    }
    for at in [10, 50] {
        query.push(Priced::O, &Change::new(Insert, Order { at, k: 1 })).unwrap();
    }
    assert_eq!(
        query.changes().unwrap().map(|change| change.to_string()).collect::<Vec<_>>(),
        ["+I[1]"]
    );
    let mut query = Priced::by_hand().unwrap().restore(&query.snapshot().unwrap()).unwrap();
    query.push(Priced::O, &Change::new(Delete, Order { at: 10, k: 1 })).unwrap();
    assert_eq!(
        query.changes().unwrap().map(|change| change.to_string()).collect::<Vec<_>>(),
        ["-D[1]"]
    );
}
