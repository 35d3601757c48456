//! Window, interval and temporal joins, each against a loop over all pairs.

use futures::executor::block_on_stream;
use typed_table::__private::Manual;
use typed_table::LossKind;
use typed_table::prelude::*;

use super::ticks::*;
use super::windows::hops;
use crate::support::printed;
use crate::trials::{Pushed, for_trials, stopping};

/// The bits of each pair that matches, and of each row that has none, with 0 for its partner.
fn full_join(
    left: &[Tick],
    right: &[Tick],
    matches: impl Fn(&Tick, &Tick) -> bool,
) -> Vec<Vec<i64>> {
    let pairs =
        left.iter().flat_map(|l| right.iter().filter(|r| matches(l, r)).map(|r| vec![l.b, r.b]));
    let alone_left = left.iter().filter(|l| !right.iter().any(|r| matches(l, r)));
    let alone_right = right.iter().filter(|r| !left.iter().any(|l| matches(l, r)));
    pairs.chain(alone_left.map(|l| vec![l.b, 0])).chain(alone_right.map(|r| vec![0, r.b])).collect()
}

/// Two inputs that share no bit.
fn sides(mut rows: Vec<Tick>, random: &mut fastrand::Rng) -> (Vec<Tick>, Vec<Tick>) {
    (rows.extract_if(.., |_| random.bool()).collect(), rows)
}

/// The result as the driver gives it. It must be the same if the inputs take turns at random.
macro_rules! joined {
    ($random:ident, $sql:literal, $left:ident, $right:ident: $right_type:ty) => {{
        let query = || sql!($sql, l: Tick = stopping(&$left), r: $right_type = stopping(&$right));
        let (outcome, mut graph) = (Outcome::tried(query), Pushed::of_two(query));
        let (mut changes, mut rest) = (Vec::new(), ($left.iter(), $right.iter()));
        let leaning = $random.f32();
        while rest.0.len() + rest.1.len() > 0 {
            let pushed = match $random.f32() < leaning.clamp(0.05, 0.95) {
                true => rest.0.next().map(|row| graph.push::<0, _>(row)),
                false => rest.1.next().map(|row| graph.push::<1, _>(row)),
            };
            changes.extend(pushed.into_iter().flat_map(Result::unwrap));
        }
        changes.extend([graph.end::<0>(), graph.end::<1>()].into_iter().flat_map(Result::unwrap));
        let bit = |b: Option<i64>| b.unwrap_or(0);
        outcome.has(changes.iter().map(|change| vec![bit(change.row.lb.into()), bit(change.row.rb.into())]));
        outcome
    }};
}

#[test]
fn an_interval_join_of_each_kind() {
    let matches = |l: &Tick, r: &Tick| {
        l.k == r.k && (l.ts - 9..=l.ts + 25).contains(&r.ts) && (l.b + r.b) % 3 != 0
    };
    for_trials(|random| {
        let (left, right) = sides(punctual(random), random);
        let all = full_join(&left, &right, matches);
        let outcome = joined!(
            random,
            "SELECT l.b AS lb, r.b AS rb FROM l FULL JOIN r ON l.k = r.k AND MOD(l.b + r.b, 3) <> 0
             AND r.ts > l.ts - INTERVAL '0.01' SECOND AND r.ts - INTERVAL '0.025' SECOND <= l.ts",
            left, right: Tick
        );
        outcome.has(all.clone()).is_on_time();
        let outcome = joined!(
            random,
            "SELECT l.b AS lb, r.b AS rb FROM l, r WHERE l.k = r.k AND MOD(l.b + r.b, 3) <> 0
             AND r.ts BETWEEN l.ts - INTERVAL '0.009' SECOND AND l.ts + INTERVAL '0.025' SECOND",
            left, right: Tick
        );
        outcome.has(all.into_iter().filter(|pair| !pair.contains(&0))).is_on_time();
    });
}

#[test]
fn an_interval_join_that_misses_a_pair_says_so() {
    let mut missed = 0;
    for_trials(|random| {
        let (left, right) = sides(unpunctual(random), random);
        let outcome = Outcome::tried(|| {
            sql!(
                "SELECT l.b, r.b FROM l JOIN r ON r.ts BETWEEN l.ts + INTERVAL '0.002' SECOND AND l.ts + INTERVAL '0.006' SECOND",
                l: Tick = stopping(&left),
                r: Tick = stopping(&right),
            )
        });
        let mut pairs = full_join(&left, &right, |l, r| (2..=6).contains(&(r.ts - l.ts)));
        assert!(outcome.rows.iter().all(|pair| pairs.contains(pair)));
        pairs.retain(|pair| !pair.contains(&0) && !outcome.rows.contains(pair));
        missed += pairs.len();
        pairs.retain(|pair| (pair[0] | pair[1]) & outcome.late == 0);
        assert!(pairs.is_empty() || outcome.partly_late > 0);
        assert_eq!((outcome.used(0) | outcome.used(1)) & outcome.late, 0);
    });
    assert!(missed > 0);
}

#[test]
fn no_row_of_an_interval_join_is_late_for_a_window_after_it() {
    for_trials(|random| {
        let (left, right) = sides(punctual(random), random);
        let query = || {
            sql!(
                "WITH pairs AS (SELECT l.ts, l.b FROM l LEFT JOIN r ON l.k = r.k AND r.ts BETWEEN l.ts AND l.ts + INTERVAL '0.03' SECOND)
                 SELECT SUM(DISTINCT b) FROM pairs GROUP BY TUMBLE(ts, INTERVAL '0.001' SECOND)",
                l: Tick = stopping(&left),
                r: Tick = stopping(&right),
            )
        };
        Outcome::tried(query).accounts_for(&left, 0).is_on_time();
    });
}

#[test]
fn a_window_join() {
    let window = hops(25, 25, 0);
    for_trials(|random| {
        let (left, right) = sides(punctual(random), random);
        let outcome = joined!(
            random,
            "SELECT l.b AS lb, r.b AS rb
             FROM TUMBLE(TABLE l, DESCRIPTOR(ts), INTERVAL '0.025' SECOND) AS l
             FULL JOIN TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '0.025' SECOND) AS r
             ON l.window_start = r.window_start AND l.window_end = r.window_end AND l.k = r.k AND l.k > 0 AND l.b < r.b",
            left, right: Tick
        );
        let matches =
            |l: &Tick, r: &Tick| window(l.ts) == window(r.ts) && l.k == r.k && l.k > 0 && l.b < r.b;
        outcome.has(full_join(&left, &right, matches)).is_on_time();

        let input = unpunctual(random);
        let (left, right) = sides(input.clone(), random);
        let query = || {
            sql!(
                "SELECT COALESCE(l.b, 0) + COALESCE(r.b, 0)
             FROM TUMBLE(TABLE l, DESCRIPTOR(ts), INTERVAL '0.025' SECOND) AS l
             FULL JOIN TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '0.025' SECOND) AS r USING (window_start, window_end, k)",
                l: Tick = stopping(&left),
                r: Tick = stopping(&right),
            )
        };
        Outcome::tried(query).accounts_for(&input, 0);
    });
}

#[derive(Table, Clone, Copy)]
struct Version {
    #[table(rowtime, delay = "20ms")]
    ts: i64,
    #[table(primary_key)]
    k: i64,
    b: i64,
}

/// Each row sets its key's version, and some delete it.
fn versions(rows: &[Tick]) -> Vec<Change<Version>> {
    let kind = |b: i64| {
        [ChangeKind::Delete, ChangeKind::UpdateAfter, ChangeKind::Insert][(b % 7 / 2) as usize]
    };
    rows.iter().map(|&Tick { ts, k, b }| Change::new(kind(b), Version { ts, k, b })).collect()
}

#[test]
fn a_temporal_join() {
    for_trials(|random| {
        let (left, right) = sides(punctual(random), random);
        let right = versions(&right);
        let outcome = joined!(
            random,
            "SELECT l.b AS lb, r.b AS rb FROM l LEFT JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k AND MOD(r.b, 3) = 1",
            left, right: Change<Version>
        );
        let version = |l: &Tick| {
            let begun = right.iter().filter(|r| r.row.k == l.k && r.row.ts <= l.ts);
            let latest = begun.max_by_key(|r| r.row.ts).filter(|r| r.kind != ChangeKind::Delete);
            latest.map(|r| r.row.b).filter(|b| b % 3 == 1).unwrap_or(0)
        };
        outcome.has(left.iter().map(|l| vec![l.b, version(l)])).is_on_time();
    });
}

#[test]
fn a_row_whose_version_is_gone_is_late() {
    let mut late = 0;
    for_trials(|random| {
        let (left, right) = sides(unpunctual(random), random);
        let first = (0..3).map(|k| Version { ts: -1000, k, b: 0 });
        let versions: Vec<_> =
            first.chain(right.iter().map(|&Tick { ts, k, b }| Version { ts, k, b })).collect();
        let query = || {
            sql!(
                "SELECT l.b FROM l JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k",
                l: Tick = stopping(&left),
                r: Version = stopping(&versions),
            )
        };
        late += Outcome::tried(query).accounts_for(&left, 0).late.count_ones();
    });
    assert!(late > 0);
}

#[test]
fn a_second_equality_tests_the_version_that_holds() {
    let query = sql!(
        "SELECT l.ts FROM l JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k AND l.b = r.b",
        l: Tick = [5, 15].map(|ts| Tick { ts, k: 0, b: 1 }),
        r: Version = [(0, 1), (10, 2)].map(|(ts, b)| Version { ts, k: 0, b }),
    );
    assert_eq!(printed(query), ["+I[1970-01-01T00:00:00.005Z]"]);
}

#[test]
fn old_and_deleted_versions_are_forgotten() {
    let rows = || (0..10_000).map(|ts| Tick { ts, k: ts / 3, b: if ts % 3 == 2 { 1 } else { 4 } });
    let query = sql!(
        "SELECT l.b FROM l JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k",
        l: Tick = rows(),
        r: Change<Version> = versions(&rows().collect::<Vec<_>>()),
    );
    let mut rows = block_on_stream(query.rows());
    assert_eq!(rows.by_ref().take(5000).count(), 5000);
    assert!(rows.summary().state_entries() < 100, "{:?}", rows.summary());
}

/// A change to the versions, or a left row, with its time and key.
#[derive(Clone, Copy)]
enum Step {
    Set(i64, i64),
    Delete(i64, i64),
    Ask(i64, i64),
}

/// The time of the version that each left row finds, and how many rows are partly late.
fn versions_found(steps: impl IntoIterator<Item = Step>) -> (Vec<Option<i64>>, u64) {
    let query = sql!(
        "SELECT r.b FROM l LEFT JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k",
        l: Tick = Vec::<Tick>::new(),
        r: Change<Version> = Vec::<Change<Version>>::new(),
    );
    let (mut graph, mut changes) = (Manual::new(query).unwrap(), Vec::new());
    let version = |kind, ts, k| Change::new(kind, Version { ts, k, b: ts });
    for step in steps {
        let pushed = match step {
            Step::Set(ts, k) => graph.push::<1, _>(&version(ChangeKind::Insert, ts, k)),
            Step::Delete(ts, k) => graph.push::<1, _>(&version(ChangeKind::Delete, ts, k)),
            Step::Ask(ts, k) => graph.push::<0, _>(&Tick { ts, k, b: 0 }),
        };
        changes.extend(pushed.unwrap());
    }
    changes.extend([graph.end::<0>(), graph.end::<1>()].into_iter().flat_map(Result::unwrap));
    let summary = graph.summary();
    assert!(summary.losses().iter().all(|loss| loss.kind() == LossKind::PartlyLate));
    let found = changes.iter().map(|change| change.row.b).collect();
    (found, summary.losses().iter().map(|loss| loss.rows()).sum())
}

#[test]
fn a_late_version_does_not_bring_a_deleted_key_back_unnoticed() {
    use Step::*;
    let after_deleting = |other_keys: i64| {
        let others = (0..other_keys).flat_map(|k| [Set(11_000, 10 + k), Delete(12_000, 10 + k)]);
        let end = [Set(20_000, 2), Ask(30_000, 1), Set(5000, 1)];
        versions_found([Set(1000, 1), Delete(10_000, 1)].into_iter().chain(others).chain(end))
    };
    assert_eq!(after_deleting(0), (vec![None], 0));
    assert_eq!(after_deleting(20), (vec![None], 0));
    assert_eq!(after_deleting(100), (vec![Some(5000)], 1));
}

#[test]
fn a_version_is_late_only_for_the_left_rows_of_its_own_key() {
    use Step::*;
    let start = [Set(1000, 1), Set(2000, 2), Set(40_000, 3), Ask(30_000, 2), Ask(35_000, 2)];
    let partly_late = |steps: &[Step]| versions_found(start.iter().chain(steps).copied()).1;
    assert_eq!(partly_late(&[Delete(1000, 1)]), 0);
    assert_eq!(partly_late(&[Set(5000, 1), Set(5000, 4)]), 0);
    assert_eq!(partly_late(&[Delete(2000, 2)]), 1);
    assert_eq!(partly_late(&[Ask(36_000, 4), Ask(37_000, 2), Set(5000, 4)]), 1);
}
