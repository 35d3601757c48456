//! State that can be seen and bounded.

use std::time::Duration;

use futures::channel::mpsc;
use typed_table::prelude::*;
use typed_table::{LossKind, ManualClock};

use crate::support::{Sale, ready, sales};

#[test]
fn the_plan_marks_state_that_grows() {
    let by_name = sql!("SELECT COUNT(*) FROM t GROUP BY name", t: Sale = sales(&[]));
    assert!(by_name.explain().contains("[unbounded state: every group]"), "{by_name:?}");
    let global = sql!("SET 'table.exec.state.unbounded' = 'ERROR'; SELECT COUNT(*) FROM t", t: Sale = sales(&[]));
    assert!(!global.explain().contains("state"), "{global:?}");
}

#[test]
fn state_expires_while_the_input_is_quiet() {
    let (clock, (sender, receiver)) = (ManualClock::default(), mpsc::unbounded());
    let query = sql!(
        "SET 'table.exec.state.ttl' = '10 s'; SELECT name, SUM(amount) FROM t GROUP BY name",
        t(name, amount): (&str, i32) = receiver,
    );
    assert!(query.explain().contains("[state expires after PT10S]"), "{query:?}");
    let mut changes = query.with_clock(&clock).changelog();
    let mut after = |seconds, row: Option<(&'static str, i32)>| {
        clock.advance(Duration::from_secs(seconds));
        row.into_iter().for_each(|row| sender.unbounded_send(row).unwrap());
        (
            ready(&mut changes).iter().map(Change::to_string).collect::<Vec<_>>().join(" "),
            changes.summary(),
        )
    };
    assert_eq!(after(0, Some(("a", 1))).0, "+I[a, 1]");
    assert_eq!(after(9, Some(("a", 0))).0, "-U[a, 1] +U[a, 1]");
    assert_eq!(after(9, Some(("a", 2))).0, "-U[a, 1] +U[a, 3]");
    assert_eq!(after(10, Some(("a", 4))).0, "+I[a, 4]");
    assert_eq!(after(9, None).1.state_entries(), 1);
    let summary = after(6, None).1;
    assert_eq!(summary.state_entries(), 0);
    assert_eq!((summary.losses()[0].kind(), summary.losses()[0].rows()), (LossKind::Expired, 2));
}
