//! Top-N, `LIMIT` and deduplication on streams.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use ChangeKind::*;
use fastrand::Rng;
use typed_table::__private::Manual;
use typed_table::prelude::*;
use typed_table::{LossKind, ManualClock};

use crate::changes::{Folded, maybe};
use crate::support::{at, printed, rows, run};
use crate::trials::{Pushed, for_trials};

/// A partition, a sort key and a payload.
type Row = (i32, Option<i32>, i32);

fn new_row(random: &mut Rng) -> Row {
    (random.i32(0..2), maybe(random, 5), random.i32(0..3))
}

/// Each row with its rank in its partition, by descending sort key and then by arrival.
fn ranked(rows: &[Row]) -> Vec<(Row, i64)> {
    let (mut rows, mut counts) = (rows.to_vec(), BTreeMap::new());
    rows.sort_by_key(|row| Reverse(row.1));
    rows.into_iter()
        .map(|row| (row, *counts.entry(row.0).and_modify(|n| *n += 1).or_insert(1)))
        .collect()
}

fn within(
    rows: &[Row],
    first: i64,
    last: i64,
) -> impl Iterator<Item = (i32, Option<i32>, i32, i64)> {
    let shown = ranked(rows).into_iter().filter(move |(_, rank)| (first..=last).contains(rank));
    shown.map(|((k, v, p), rank)| (k, v, p, rank))
}

#[test]
fn ranks_follow_any_changes() {
    for_trials(|random| {
        let (first, last) = (random.i64(0..4), random.i64(0..7));
        let query = || {
            sql!(
                "SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) AS n FROM t
                 QUALIFY n BETWEEN :low AND :high" => (i32, Option<i32>, i32, i64),
                t(k, v, p): Change<(i32, Option<i32>, i32)> = Vec::<Change<Row>>::new(),
                low: i64 = first,
                high: i64 = last,
            )
        };
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        for _ in 0..60 {
            for change in input.change(random, new_row) {
                output.apply(graph.push::<0, _>(&change));
            }
            output.assert_is(within(input.rows(), first, last));
        }
    });
}

/// Enough rows for a tree of three levels, which then shrinks to nothing.
#[test]
fn a_large_partition_with_many_ties_gives_its_rows_back() {
    let random = &mut Rng::with_seed(1);
    let query = sql!(
        "SELECT * FROM t ORDER BY v DESC LIMIT 50" => (i32, Option<i32>, i32),
        t(k, v, p): Change<(i32, Option<i32>, i32)> = Vec::<Change<Row>>::new(),
    );
    let (mut graph, mut input, mut output) =
        (Manual::new(query).unwrap(), Folded::default(), Folded::default());
    for step in 0..6000 {
        let change = if step < 3000 {
            Change::new(Insert, (0, maybe(random, 20), random.i32(0..40)))
        } else {
            Change::new(Delete, *random.choice(input.rows()).unwrap())
        };
        input.apply(Ok(vec![change]));
        output.apply(graph.push::<0, _>(&change));
        if step % 100 == 99 {
            output.assert_is(within(input.rows(), 1, 50).map(|(k, v, p, _)| (k, v, p)));
            // The table holds each distinct row too, to check its retractions.
            let distinct = std::collections::HashSet::<_>::from_iter(input.rows()).len();
            assert_eq!(graph.summary().state_entries(), (input.rows().len() + distinct) as u64);
        }
    }
    assert_eq!(graph.summary().losses(), []);
}

#[test]
fn over_insertions_only_the_top_is_held() {
    for_trials(|random| {
        let last = random.i64(0..6);
        let numbered = || {
            sql!(
                "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) AS n FROM t)
                 WHERE 1 < n AND n <= :high" => (i32, Option<i32>, i32, i64),
                t(k, v, p): (i32, Option<i32>, i32) = Vec::<Row>::new(),
                high: i64 = last,
            )
        };
        let plain = || {
            sql!(
                "SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) <= :high"
                    => (i32, Option<i32>, i32),
                t(k, v, p): (i32, Option<i32>, i32) = Vec::<Row>::new(),
                high: i64 = last,
            )
        };
        let (mut numbered, mut plain) = (Pushed::new(numbered), Pushed::new(plain));
        let (mut input, mut ranks, mut top) = (Vec::new(), Folded::default(), Folded::default());
        for row in (0..30).map(|_| new_row(random)) {
            input.push(row);
            ranks.apply(numbered.push::<0, _>(&row));
            top.apply(plain.push::<0, _>(&row));
            ranks.assert_is(within(&input, 2, last));
            top.assert_is(within(&input, 1, last).map(|(k, v, p, _)| (k, v, p)));
            assert_eq!(plain.summary().state_entries(), top.rows().len() as u64);
        }
    });
}

#[test]
fn groups_that_only_climb_are_not_all_held() {
    for_trials(|random| {
        let (skipped, shown) = (random.usize(0..3), random.usize(1..5));
        let query = || {
            sql!(
                "SELECT k, MAX(v) AS best, CAST(COUNT(*) AS INT) FROM t GROUP BY k
                 ORDER BY best DESC LIMIT :shown OFFSET :skipped" => (i32, Option<i32>, i32),
                t(k, v): (i32, Option<i32>) = Vec::<(i32, Option<i32>)>::new(),
                shown: i64 = shown as i64,
                skipped: i64 = skipped as i64,
            )
        };
        let (mut graph, mut output) = (Pushed::new(query), Folded::default());
        // In the order in which they have reached their maximum.
        let mut groups: Vec<Row> = Vec::new();
        for _ in 0..60 {
            let (key, value) = (random.i32(0..9), maybe(random, 12));
            output.apply(graph.push::<0, _>(&(key, value)));
            match groups.iter().position(|group| group.0 == key) {
                Some(at) if groups[at].1 >= value => groups[at].2 += 1,
                at => {
                    let count = at.map_or(0, |at| groups.remove(at).2);
                    groups.push((key, value, count + 1));
                }
            }
            let mut sorted = groups.clone();
            sorted.sort_by_key(|group| Reverse(group.1));
            output.assert_is(sorted.into_iter().skip(skipped).take(shown));
            let held = groups.len() + groups.len().min(skipped + shown);
            assert_eq!(graph.summary().state_entries(), held as u64);
        }
    });
}

#[test]
fn deduplication_keeps_the_first_the_last_or_the_latest_row() {
    #[derive(Table)]
    struct Reading {
        k: i32,
        v: i32,
        #[table(rowtime)]
        at: chrono::NaiveDateTime,
    }
    for_trials(|random| {
        let query = || {
            sql!(
                "WITH timed AS (SELECT *, PROCTIME() AS arrival FROM t)
             SELECT 0, k, v FROM timed QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY arrival) = 1
             UNION ALL
             SELECT 1, k, v FROM timed QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY arrival DESC) = 1
             UNION ALL
             SELECT 2, k, v FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY at DESC) = 1"
                    => (i32, i32, i32),
                t: Reading = Vec::<Reading>::new(),
            )
        };
        assert!(!query().explain().contains("PROCTIME"), "{:?}", query());
        let (mut graph, mut output) = (Pushed::new(query), Folded::default());
        let mut input: BTreeMap<i32, Vec<(i32, i64)>> = BTreeMap::new();
        for _ in 0..30 {
            let (k, v, millis) = (random.i32(0..4), random.i32(0..3), random.i64(0..6));
            input.entry(k).or_default().push((v, millis));
            output.apply(graph.push::<0, _>(&Reading { k, v, at: at(millis) }));
            output.assert_is(input.iter().flat_map(|(&k, rows)| {
                let latest = rows.iter().max_by_key(|row| row.1).unwrap();
                [(0, k, rows[0].0), (1, k, rows[rows.len() - 1].0), (2, k, latest.0)]
            }));
        }
    });
}

#[test]
fn a_limit_alone_only_inserts_and_refuses_a_negative_parameter() {
    let limited = |most| sql!("SELECT f0 FROM t LIMIT :most OFFSET 2" => (i32,), t: (i32,) = (1..9).map(|n| (n,)), most: i32 = most);
    assert_eq!(rows(limited(3)), [(3,), (4,), (5,)]);
    assert_eq!(rows(limited(0)), []);
    let error = limited(-1).collect_blocking().unwrap_err().to_string();
    assert!(error.contains("this must be at least 0, and it is -1"), "{error}");
}

#[test]
fn under_a_time_to_live_a_stray_retraction_is_counted() {
    let changes = [(Insert, 1), (Delete, 2), (Insert, 0)].map(|(kind, v)| Change::new(kind, (v,)));
    let (printed, summary) = run(
        sql!("SET 'table.exec.state.ttl' = '1 d'; SELECT f0 FROM t ORDER BY f0 LIMIT 1", t: Change<(i32,)> = changes),
    );
    assert_eq!(printed, ["+I[1]", "-D[1]", "+I[0]"]);
    assert_eq!(summary.unwrap().losses()[0].kind(), LossKind::UnmatchedRetraction);
}

#[test]
fn a_view_of_a_top_n_is_in_rank_order() {
    let query = sql!(
        "SELECT name, ROW_NUMBER() OVER (ORDER BY SUM(points) DESC) AS place FROM t GROUP BY name
         QUALIFY place <= 2" => (String, i64),
        t(name, points): (&str, i32) = [("a", 1), ("b", 2), ("c", 3), ("a", 9)],
    );
    assert!(query.explain().contains("[unbounded state: every row"), "{query:?}");
    let (view, job) = query.materialize();
    job.run_blocking().unwrap();
    assert_eq!(view.rows(), [("a".to_owned(), 1), ("c".to_owned(), 2)]);
}

#[test]
fn a_selected_processing_time_does_not_hide_a_retracted_row() {
    let clock = ManualClock::default();
    let changes = [Insert, Delete].map(|kind| Change::new(kind, (1,)));
    let changes = changes.into_iter().inspect(|_| clock.advance(Duration::from_secs(1)));
    let query =
        sql!("SELECT f0, PROCTIME() FROM t ORDER BY f0 LIMIT 2", t: Change<(i32,)> = changes);
    let kinds: Vec<String> =
        printed(query.with_clock(&clock)).iter().map(|line| line[..2].to_owned()).collect();
    assert_eq!(kinds, ["+I", "-D"]);
}

#[test]
fn rows_below_the_top_and_idle_partitions_expire() {
    let clock = ManualClock::default();
    let query = sql!(
        "SET 'table.exec.state.ttl' = '10 s'; SELECT f0 FROM t ORDER BY f0 LIMIT 1" => (i32,),
        t: Change<(i32,)> = Vec::<Change<(i32,)>>::new(),
    );
    let mut graph = Manual::new(query.with_clock(&clock)).unwrap();
    let mut held_after = |seconds, value: Option<i32>| {
        clock.advance(Duration::from_secs(seconds));
        graph.tick().unwrap();
        if let Some(value) = value {
            graph.push::<0, _>(&Change::new(Insert, (value,))).unwrap();
        }
        graph.summary().state_entries()
    };
    assert_eq!([held_after(0, Some(1)), held_after(0, Some(2)), held_after(6, Some(3))], [1, 2, 3]);
    assert_eq!([held_after(6, None), held_after(6, None)], [2, 0]);
}
