//! Rows in the order of their arrival, and how long a deduplication keeps them.

use std::time::Duration;

use typed_table::ManualClock;
use typed_table::prelude::*;

use crate::changes::Folded;
use crate::support::printed;
use crate::trials::{Pushed, for_trials};

#[test]
fn the_latest_rows_rank_first_by_descending_processing_time() {
    let latest =
        sql!("SELECT n FROM t ORDER BY PROCTIME() DESC LIMIT 2", t(n): (i32,) = [(5,), (7,), (6,)]);
    assert_eq!(printed(latest), ["+I[5]", "+I[7]", "-D[5]", "+I[6]"]);
    let earliest =
        sql!("SELECT n FROM t ORDER BY PROCTIME(), n LIMIT 1", t(n): (i32,) = [(7,), (5,)]);
    assert_eq!(printed(earliest), ["+I[7]"]);

    sql! {
        struct Last(t(k, n): Change<(i32, i32)>) =
            "SELECT k, n FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME() DESC) = 1";
    }
    for_trials(|random| {
        let (mut query, mut input, mut output) = (
            Pushed::new(|| Last::query(Vec::<Change<(i32, i32)>>::new())),
            Folded::default(),
            Folded::default(),
        );
        for n in 0..30 {
            for change in input.change(random, |random| (random.i32(0..3), n)) {
                let changes = query.push::<0, _>(&change).unwrap().into_iter();
                output.apply(Ok(changes.map(|change| change.map(|row| (row.k, row.n))).collect()));
            }
            output.assert_is(
                (0..3).filter_map(|k| input.rows().iter().copied().rfind(|row| row.0 == k)),
            );
        }
    });
}

#[test]
fn lag_follows_rows_that_tie_in_the_order_of_their_arrival() {
    let query = sql!(
        "SELECT n, LAG(n) OVER w, SUM(n) OVER w FROM t WINDOW w AS (ORDER BY k)",
        t(k, n): (i32, i32) = [(1, 5), (1, 7)],
    );
    assert_eq!(
        printed(query),
        ["+I[5, null, 5]", "-U[5, null, 5]", "+U[5, null, 12]", "+I[7, 5, 12]"]
    );
}

#[test]
fn a_hint_lets_a_deduplication_forget() {
    macro_rules! changes {
        ($sql:literal) => {{
            sql! { struct Q(t(k, n): (i32, i32)) = $sql; }
            let clock = ManualClock::default();
            let (mut query, mut changes) = (Q::by_hand().unwrap().with_clock(&clock), Vec::new());
            for (n, seconds) in [0, 1, 60].into_iter().enumerate() {
                clock.advance(Duration::from_secs(seconds));
                query.push(Q::T, &(1, n as i32)).unwrap();
                changes.extend(query.changes().unwrap().map(|change| change.to_string()));
            }
            changes
        }};
    }
    let inside = changes!(
        "SELECT n FROM (SELECT /*+ STATE_TTL('t' = '10 s') */ n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) AS r FROM t) WHERE r = 1"
    );
    let outside = changes!(
        "SELECT /*+ STATE_TTL('t' = '10 s') */ n FROM (SELECT n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) AS r FROM t) WHERE r = 1"
    );
    assert_eq!([inside, outside], [["+I[0]", "+I[2]"]; 2]);
    let distinct = changes!("SELECT /*+ STATE_TTL('t' = '10 s') */ DISTINCT k FROM t");
    assert_eq!(distinct, ["+I[1]", "-U[1]", "+U[1]", "+I[1]"]);
}
