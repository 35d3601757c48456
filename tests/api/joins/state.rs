//! What a join holds, and for how long.

use std::time::Duration;

use futures::channel::mpsc;
use futures::{FutureExt, StreamExt};
use typed_table::__private::Manual;
use typed_table::prelude::*;
use typed_table::{LossKind, ManualClock};

#[test]
fn each_row_expires_by_the_time_of_its_side() {
    let (clock, (left, lefts), (right, rights)) =
        (ManualClock::default(), mpsc::unbounded(), mpsc::unbounded());
    let query = sql!(
        "SET 'table.exec.state.ttl' = '1 min';
         SELECT /*+ STATE_TTL('a' = '10 s'), BROADCAST(r) */ a.v, r.v FROM l AS a JOIN r ON a.k = r.k",
        l(k, v): (i32, i32) = lefts,
        r(k, v): (i32, i32) = rights,
    );
    let mut changes = query.with_clock(&clock).changelog();
    let mut after = |seconds, side: &mpsc::UnboundedSender<(i32, i32)>, value| {
        clock.advance(Duration::from_secs(seconds));
        side.unbounded_send((0, value)).unwrap();
        let ready = std::iter::from_fn(|| changes.next().now_or_never().flatten());
        let shown: Vec<_> = ready.map(|change| change.unwrap().to_string()).collect();
        (shown.join(" "), changes.summary())
    };
    assert_eq!(after(0, &left, 1).0, "");
    assert_eq!(after(6, &left, 2).0, "");
    assert_eq!(after(3, &right, 7).0, "+I[1, 7] +I[2, 7]");
    assert_eq!(after(1, &right, 8).0, "+I[2, 8]");
    assert_eq!(after(58, &left, 3).0, "+I[3, 7] +I[3, 8]");
    assert_eq!(after(1, &left, 4).0, "+I[4, 8]");
    let summary = after(100, &left, 5).1;
    assert_eq!(summary.state_entries(), 1);
    assert_eq!((summary.losses()[0].kind(), summary.losses()[0].rows()), (LossKind::Expired, 6));
}

#[test]
fn the_hint_also_limits_an_aggregate() {
    let query = sql!(
        "SELECT /*+ STATE_TTL('t' = '2 h') */ k, COUNT(*) FROM t GROUP BY k",
        t(k): (i32,) = [(1,)],
    );
    assert!(query.explain().contains("[state expires after PT2H]"), "{query:?}");
}

#[test]
fn rows_are_not_held_for_an_input_that_has_ended() {
    let query = sql!(
        "SELECT l.k FROM l JOIN r ON l.k = r.k" => (i32,),
        l(k): (i32,) = Vec::<(i32,)>::new(),
        r(k): (i32,) = Vec::<(i32,)>::new(),
    );
    assert!(query.explain().contains("[unbounded state: every row of the left side]"), "{query:?}");
    let mut graph = Manual::new(query).unwrap();
    graph.push::<0, _>(&(1,)).unwrap();
    graph.push::<1, _>(&(2,)).unwrap();
    assert_eq!(graph.summary().state_entries(), 2);
    graph.end::<1>().unwrap();
    assert_eq!(graph.push::<0, _>(&(2,)).unwrap(), [Change::new(ChangeKind::Insert, (2,))]);
    assert_eq!(graph.summary().state_entries(), 1);
}

#[test]
fn many_rows_of_one_key_come_and_go_in_any_order() {
    let query = sql!(
        "SELECT v FROM l JOIN r ON l.k = r.k" => (i32,),
        l(k, v): Change<(i32, i32)> = Vec::<Change<(i32, i32)>>::new(),
        r(k): (i32,) = Vec::<(i32,)>::new(),
    );
    let (mut graph, mut values) = (Manual::new(query).unwrap(), Vec::from_iter(0..50_000));
    let mut change_all = |kind, values: &[i32]| {
        for &value in values {
            graph.push::<0, _>(&Change::new(kind, (0, value))).unwrap();
        }
    };
    change_all(ChangeKind::Insert, &values);
    fastrand::Rng::with_seed(1).shuffle(&mut values);
    change_all(ChangeKind::Delete, &values.split_off(20));

    let mut matched: Vec<i32> =
        graph.push::<1, _>(&(0,)).unwrap().iter().map(|c| c.row.0).collect();
    matched.sort();
    values.sort();
    assert_eq!(matched, values);
    // The join holds 21 rows, and `l` holds its 20 to check their retractions.
    assert_eq!((graph.summary().state_entries(), graph.summary().losses()), (41, &[][..]));
}
