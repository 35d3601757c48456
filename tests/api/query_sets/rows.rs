//! Each query of a set gives what it gives alone.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use futures::channel::mpsc;
use futures::executor::block_on;
use futures::{FutureExt, StreamExt, future, stream};
use typed_table::prelude::*;
use typed_table::{ErrorKind, Lookup, ManualClock, QuerySet, Shared, Status};

use super::*;
use crate::support::{for_seeds, printed};

#[test]
fn each_gives_the_changes_that_it_gives_alone_in_whatever_order_they_are_added() {
    for_seeds(|random| {
        let count = if random.u8(..25) == 0 { 3000 } else { random.i64(0..60) };
        let (rows, reads) = (usage(random, count), AtomicUsize::new(0));
        let [mut totals, mut grand, mut windows] = [(); 3].map(|()| Vec::new());
        let mut set = QuerySet::new();
        let input: Shared<Usage> =
            set.input("usage", stream::iter(&rows).inspect(|_| _ = reads.fetch_add(1, SeqCst)));
        let (unique_query, unique) = Unique::query(&input).share();
        let (totals_query, shared_totals) = Totals::query(&unique).share();
        set.add(
            "grand",
            GrandTotal::query(&shared_totals).for_each(|change| grand.push(change.to_string())),
        );
        let repeats = set.view("repeats", Repeats::query(&input, &unique));
        set.add("totals", totals_query.for_each(|change| totals.push(change.to_string())));
        set.add(
            "windows",
            Windows::query(&unique).for_each(|change| windows.push(change.to_string())),
        );
        set.add("unique", unique_query);
        assert_eq!(set.into_program().run_blocking().unwrap().losses(), []);

        assert_eq!(totals, printed(Totals::query(Unique::query(&rows))));
        assert_eq!(grand, printed(GrandTotal::query(Totals::query(Unique::query(&rows)))));
        assert_eq!(windows, printed(Windows::query(Unique::query(&rows))));
        assert_eq!(repeats.rows().first().map_or(0, |row| row.repeats), rows.len() as i64 - count);
        assert!(matches!(repeats.status(), Status::Finished) && reads.into_inner() == rows.len());
    });
}

/// One view is three queries and a lookup further from the input than the other.
#[test]
fn views_are_read_as_of_the_same_row() {
    let rows = usage(&mut fastrand::Rng::with_seed(1), 20_000);
    let mut set = QuerySet::new();
    let input: Shared<Usage> = set.input("usage", stream::iter(rows.clone()));
    let near = set.view(
        "near",
        sql!("SELECT MAX(id), COUNT(DISTINCT id) FROM u" => (Option<i64>, i64), u: Usage = &input),
    );
    let (unique_query, unique) = Unique::query(&input).share();
    set.add("unique", unique_query);
    let slowly = Lookup::new(async |customer: i32| {
        let mut polls = customer;
        future::poll_fn(|cx| {
            polls -= 1;
            cx.waker().wake_by_ref();
            if polls > 0 { std::task::Poll::Pending } else { (customer,).into() }
        })
        .await
    });
    let far = sql!(
        "SELECT MAX(u.id), COUNT(*) FROM (SELECT *, PROCTIME() AS pt FROM u) AS u
         JOIN customers FOR SYSTEM_TIME AS OF u.pt AS c ON c.id = u.customer" => (Option<i64>, i64),
        u: Unique = &unique,
        customers(id): (i32,) = slowly,
    );
    let (far, views, mut job) = (set.view("far", far), set.views(), set.into_program().run());
    let mut seen = std::collections::BTreeSet::new();
    while (&mut job).now_or_never().map(Result::unwrap).is_none() {
        let (near, far) = views.read(|| (near.rows(), far.rows()));
        assert_eq!(near, far);
        seen.insert(near);
    }
    assert!(seen.len() > 5 && far.rows() == [(Some(19_999), 20_000)], "{seen:?}");
}

#[test]
fn a_stream_that_is_not_read_holds_the_input_up_and_does_not_make_it_idle() {
    let (reads, clock) = (AtomicUsize::new(0), ManualClock::default());
    let rows = usage(&mut fastrand::Rng::with_seed(1), 20_000);
    let (ahead, other) = mpsc::unbounded();
    ahead.unbounded_send(Usage { id: -1, at: 1_000_000, customer: 0, units: 0 }).unwrap();
    let mut set = QuerySet::new();
    let input: Shared<Usage> =
        set.input("usage", stream::iter(&rows).inspect(|_| _ = reads.fetch_add(1, SeqCst)));
    let (ids, job) = sql!("SELECT id FROM u" => (i64,), u: Usage = &input).rows().acknowledged();
    set.add("ids", job);
    let windows = sql!(
        "SELECT COUNT(*) FROM (SELECT * FROM u UNION ALL SELECT * FROM other) GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
        u: Usage = &input,
        other: Usage = other,
        SET "table.exec.source.idle-timeout" = "1 s",
    );
    set.add("windows", windows);
    let mut job = set.into_program().with_clock(&clock).run();
    for _ in 0..5 {
        assert!((&mut job).now_or_never().is_none());
        clock.advance(Duration::from_secs(2));
    }
    assert!(reads.load(SeqCst) < 3000);

    drop(ahead);
    let (summary, count) =
        block_on(future::join(job, ids.map(|(_, ack)| ack.acknowledge()).count()));
    assert_eq!((summary.unwrap().late_rows(), count), (0, rows.len()));
}

#[test]
fn the_clock_closes_a_window_that_another_query_reads() {
    sql! {
        struct PerSecond(t(n): (i32,)) =
            "SELECT COUNT(*) AS n FROM (SELECT PROCTIME() AS pt FROM t) GROUP BY TUMBLE(pt, INTERVAL '1' SECOND)";
    }
    let ((sender, numbers), clock, mut set) =
        (mpsc::unbounded(), ManualClock::default(), QuerySet::new());
    let (query, seconds) = PerSecond::query(numbers).share();
    set.add("seconds", query);
    let total =
        set.view("total", sql!("SELECT SUM(n) FROM s" => (Option<i64>,), s: PerSecond = &seconds));
    let mut job = set.into_program().with_clock(&clock).run();
    (0..3).for_each(|n| sender.unbounded_send((n,)).unwrap());
    assert!((&mut job).now_or_never().is_none() && total.is_empty());
    clock.advance(Duration::from_secs(1));
    assert!((&mut job).now_or_never().is_none());
    assert_eq!(total.rows(), [(Some(3),)]);
}

#[test]
fn a_view_never_shows_half_an_update_of_a_shared_changelog() {
    let ((sender, changes), mut set) = (mpsc::unbounded(), QuerySet::new());
    let input: Shared<Change<(i32,)>> = set.input("changes", changes);
    let view = set.view("all", sql!("SELECT * FROM t" => (i32,), t: Change<(i32,)> = &input));
    let mut job = set.into_program().run();
    for (kind, n, shown) in [
        (ChangeKind::Insert, 1, 1),
        (ChangeKind::UpdateBefore, 1, 1),
        (ChangeKind::UpdateAfter, 2, 2),
    ] {
        sender.unbounded_send(Change::new(kind, (n,))).unwrap();
        assert!((&mut job).now_or_never().is_none());
        assert_eq!(view.rows(), [(shown,)]);
    }
}

#[test]
fn the_error_of_one_query_ends_all_and_a_script_can_be_one() {
    let (mut copied, mut set) = (Vec::new(), QuerySet::new());
    let input: Shared<(i32,)> = set.input("numbers", stream::iter([(2,), (0,)]));
    let count = set.view("count", sql!("SELECT COUNT(*) FROM t", t: (i32,) = &input));
    set.add(
        "copy",
        sql!("INSERT INTO o SELECT * FROM t", t: (i32,) = &input, o: (i32,) = &mut copied),
    );
    set.add("shares", sql!("SELECT 6 / f0 FROM t", t: (i32,) = &input));
    let program = set.into_program();
    assert!(program.explain().starts_with("count:\n") && program.explain().contains("shares:\n"));
    let error = program.run_blocking().unwrap_err();
    assert!(error.to_string().starts_with("row 2 of `t`: division by zero"), "{error}");
    assert!(
        matches!(count.status(), Status::Failed(error) if error.kind() == ErrorKind::Expression)
    );
    assert_eq!(copied, [(2,), (0,)]);
}

#[test]
fn a_named_query_takes_its_sql_from_a_file() {
    sql_file! { struct Heavy(usage: Usage, floor: i64) = "heavy.sql"; }
    let mut query = Heavy::by_hand(5).unwrap();
    for units in [3, 4] {
        query.push(Heavy::USAGE, &Usage { id: 0, at: 0, customer: 7, units }).unwrap();
    }
    assert_eq!(query.changes().unwrap().last().unwrap().row, Heavy { customer: 7, units: 7 });
}
