//! For every operator, a snapshot and a restore after any row change nothing in the output, on either backend.
//! The same queries must resume from the snapshots of format 1 in `format_1`.

use std::sync::OnceLock;
use std::time::Duration;

use typed_table::prelude::*;
use typed_table::{Aggregate, Handle, ManualClock};

use super::Scratch;
use crate::support::quietly;
use crate::trials::{Trial, backend, backends};

#[derive(Table, Clone, PartialEq)]
struct Click {
    #[table(rowtime, delay = "20ms")]
    at: i64,
    k: i32,
    v: Option<i32>,
    s: String,
}

#[derive(Table, Clone, PartialEq)]
struct Fact {
    k: i32,
    v: Option<i32>,
    s: String,
}

#[derive(Table, Clone)]
struct Version {
    #[table(primary_key)]
    k: i32,
    #[table(rowtime, delay = "20ms")]
    at: i64,
    v: Option<i32>,
}

#[derive(Default, Clone)]
struct Product(i64);

#[typed_table::aggregate]
impl Aggregate<i32> for Product {
    type Output = i64;

    fn add(&mut self, value: i32) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(value.into());
    }

    fn result(&self) -> i64 {
        self.0
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(self.0.to_le_bytes().into())
    }

    fn restore(bytes: &[u8]) -> Option<Self> {
        Some(Self(i64::from_le_bytes(bytes.try_into().ok()?)))
    }
}

/// One item for each kind of input. A query takes those that it has a use for.
struct Step {
    is_left: bool,
    click: Click,
    fact: Change<Fact>,
    version: Change<Version>,
}

const STEPS: usize = 60;

/// It draws only from a generator of its own, so that the fixtures' input never changes.
fn steps(mut seed: u64) -> Vec<Step> {
    let mut below = |limit: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) % limit
    };
    let mut held: [Vec<Fact>; 2] = Default::default();
    let step = |number: i64| {
        let (is_left, at) = (below(2) == 0, 1000 + number * 7 - below(40) as i64);
        let (k, v, s) = (
            below(3) as i32,
            Some(below(5) as i32).filter(|v| *v > 0),
            ["a", "b", "é"][below(3) as usize].to_owned(),
        );
        let (own, retracts) = (&mut held[usize::from(is_left)], below(4) == 0);
        let fact = match retracts && !own.is_empty() {
            true => Change::new(ChangeKind::Delete, own.remove(below(own.len() as u64) as usize)),
            false => {
                Change::new(ChangeKind::Insert, own.push_mut(Fact { k, v, s: s.clone() }).clone())
            }
        };
        let version = Change::new(
            if retracts { ChangeKind::Delete } else { ChangeKind::UpdateAfter },
            Version { k, at, v },
        );
        Step { is_left, click: Click { at, k, v, s }, fact, version }
    };
    (0..STEPS as i64).map(step).collect()
}

/// What happens before a step.
enum Break<'a> {
    None,
    /// The query is made anew, from a snapshot of itself.
    Anew,
    /// It is made anew from these bytes.
    From(&'a [u8]),
}

/// The changes of each step and of the end, and the snapshot at the last break.
type Outcome = (Vec<Vec<String>>, Vec<u8>);

/// `BLESS=1` writes one that is missing. One that is there is never written again.
fn fixture(name: &str, snapshot: &[u8]) -> Vec<u8> {
    let path = format!("{}/tests/api/checkpoints/format_1/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("BLESS").is_some() && !std::fs::exists(&path).unwrap() {
        std::fs::write(&path, snapshot).unwrap();
    }
    std::fs::read(path).unwrap()
}

fn check(name: &str, run: fn(&[Step], &mut dyn FnMut(usize) -> Break<'static>) -> Outcome) {
    let _warnings = quietly();
    for seed in 2..30 {
        let input = steps(seed);
        assert_eq!(
            run(&input, &mut |_| Break::Anew).0,
            run(&input, &mut |_| Break::None).0,
            "seed {seed}"
        );
    }

    for (seed, limit) in (30..).zip([200, 200, 800, 800, 3000, 3000]) {
        let (input, all) = (steps(seed), backends(limit));
        let unbroken = run(&input, &mut |_| Break::None).0;
        for backends in [all[all.len() - 1..].to_vec(), all] {
            Trial { backends, ..Trial::default() }.run(seed, |random| {
                let breaks = &mut |_| if random.u8(..10) == 0 { Break::Anew } else { Break::None };
                assert_eq!(run(&input, breaks).0, unbroken);
            });
        }
    }
    let input = steps(1);
    let (unbroken, snapshot) =
        run(&input, &mut |at| if at == STEPS / 2 { Break::Anew } else { Break::None });
    assert!(
        unbroken[STEPS / 2..].iter().any(|changes| !changes.is_empty()),
        "the query gives nothing"
    );
    let fixture = &*fixture(name, &snapshot).leak();
    for backend in backends(200) {
        Trial { backends: vec![backend], ..Trial::default() }.run(1, |_| {
            let breaks = &mut |at| if at == STEPS / 2 { Break::From(fixture) } else { Break::None };
            assert_eq!(run(&input, breaks).0, unbroken);
        });
    }
}

macro_rules! cases {
    ($($name:ident($($table:ident $inlet:ident: $ty:ty = $item:ident $(if $is_left:literal)?),+ $(; $($other:tt)*)?) $sql:literal;)*) => {$(
        #[test]
        fn $name() {
            sql! { struct Q($($table: $ty),+ $(, $($other)*)?) = $sql; }
            check(stringify!($name), |steps, breaks| {
                let clock = ManualClock::default();
                let fresh = || Q::by_hand().unwrap().with_clock(&clock).with_state_backend(backend());
                let (mut query, mut changes, mut snapshot) = (fresh(), Vec::new(), Vec::new());
                for (at, step) in steps.iter().enumerate() {
                    match breaks(at) {
                        Break::None => {}
                        Break::Anew => {
                            snapshot = query.snapshot().unwrap();
                            query = fresh().restore(&snapshot).unwrap();
                        }
                        Break::From(bytes) => query = fresh().restore(bytes).unwrap(),
                    }
                    clock.advance(Duration::from_millis(7));
                    $(if true $(&& step.is_left == $is_left)? {
                        query.push(Q::$inlet, &step.$item).unwrap();
                    })+
                    changes.push(query.changes().unwrap().map(|change| change.to_string()).collect());
                }
                $(query.end(Q::$inlet).unwrap();)+
                changes.push(query.changes().unwrap().map(|change| change.to_string()).collect());
                changes.insert(0, vec![query.summary().late_rows().to_string()]);
                (changes, snapshot)
            });
        }
    )*};
}

cases! {
    aggregates(t T: Click = click; fn Product as product)
        "SELECT k, COUNT(*), SUM(v), AVG(v * 1.5), AVG(v * 1e0), MIN(s), VAR_POP(v * 1e0), COUNT(DISTINCT s), SUM(DISTINCT v), AVG(DISTINCT v),
           FIRST_VALUE(s), LISTAGG(s), PERCENTILE(v, 0.5), product(v), MAX(CAST(TO_TIMESTAMP_LTZ(`at`, 3) AS TIME(3))) FROM (SELECT k, v, s, k * 1000 AS `at` FROM t) GROUP BY k";
    retracting_aggregates(t T: Change<Fact> = fact if true)
        "SELECT k, MAX(v), LAST_VALUE(s), LISTAGG(s), ARRAY_AGG(ROW(v, s)), COUNT(DISTINCT v) FROM t GROUP BY k";
    expiring(t T: Click = click) "SET 'table.exec.state.ttl' = '25 ms'; SELECT k, COUNT(*) FROM t GROUP BY k";
    upserts(t T: Change<Version> = version) "SELECT k, v FROM t";
    outer_join(l L: Change<Fact> = fact if true, r R: Change<Fact> = fact if false)
        "SELECT l.s, r.v FROM l FULL JOIN r ON l.k = r.k AND l.v < r.v";
    inner_join(l L: Click = click if true, r R: Click = click if false) "SELECT l.s, r.v FROM l JOIN r ON l.k = r.k";
    semi_join(l L: Change<Fact> = fact if true, r R: Change<Fact> = fact if false)
        "SELECT s FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.s = l.s)";
    not_in(l L: Change<Fact> = fact if true, r R: Change<Fact> = fact if false)
        "SELECT s FROM l WHERE v NOT IN (SELECT v FROM r WHERE r.k = l.k AND r.s = l.s)";
    interval_join(l L: Click = click if true, r R: Click = click if false)
        "SELECT l.s, r.v FROM l FULL JOIN r ON l.k = r.k AND r.`at` BETWEEN l.`at` AND l.`at` + INTERVAL '0.03' SECOND";
    temporal_join(l L: Click = click if true, r R: Change<Version> = version if false)
        "SELECT l.s, r.v FROM l LEFT JOIN r FOR SYSTEM_TIME AS OF l.`at` ON l.k = r.k";
    window_join(l L: Click = click if true, r R: Click = click if false)
        "SELECT a.s, b.v FROM (SELECT * FROM TUMBLE(TABLE l, DESCRIPTOR(`at`), INTERVAL '0.05' SECOND)) a
         FULL JOIN (SELECT * FROM TUMBLE(TABLE r, DESCRIPTOR(`at`), INTERVAL '0.05' SECOND)) b
         ON a.k = b.k AND a.window_start = b.window_start AND a.window_end = b.window_end";
    set_operation(l L: Change<Fact> = fact if true, r R: Change<Fact> = fact if false) "SELECT k, s FROM l EXCEPT ALL SELECT k, s FROM r";
    tumble_of_a_union(l L: Click = click if true, r R: Click = click if false)
        "WITH t AS (SELECT * FROM l UNION ALL SELECT * FROM r)
         SELECT k, window_end, SUM(v) FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.03' SECOND) GROUP BY k, window_start, window_end";
    hop(t T: Click = click)
        "SELECT k, window_end, SUM(v) FROM HOP(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.01' SECOND, INTERVAL '0.2' SECOND) GROUP BY k, window_start, window_end";
        hop_of_few_slices(t T: Click = click)
        "SELECT k, window_end, SUM(v) FROM HOP(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.02' SECOND, INTERVAL '0.06' SECOND) GROUP BY k, window_start, window_end";
    session(t T: Click = click)
        "SELECT k, window_end, SUM(v) FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(`at`), INTERVAL '0.02' SECOND) GROUP BY k, window_start, window_end";
    session_rows(t T: Click = click) "SELECT s, window_end FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(`at`), INTERVAL '0.02' SECOND)";
    processing_time(t T: Change<Fact> = fact)
        "WITH p AS (SELECT k, PROCTIME() AS pt FROM t)
         SELECT k, COUNT(*) FROM TUMBLE(TABLE p, DESCRIPTOR(pt), INTERVAL '0.03' SECOND) GROUP BY k, window_start, window_end";
    window_top_n(t T: Click = click)
        "SELECT s, v, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY v DESC) AS n
         FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.05' SECOND)) WHERE n <= 2";
    top_n(t T: Change<Fact> = fact if true) "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY k) AS n FROM t) WHERE n <= 12";
    climbing_top_n(t T: Click = click) "SELECT s, v, COUNT(*) AS n FROM t GROUP BY s, v ORDER BY n DESC LIMIT 4";
    first_n(t T: Click = click) "SELECT s FROM t LIMIT 40";
    keep_first(t T: Click = click)
        "SELECT k, s, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, s, v ORDER BY `at`) AS n FROM t) WHERE n = 1";
    keep_last(t T: Click = click) "SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at` DESC) AS n FROM t) WHERE n = 1";
    over_range(t T: Click = click)
        "SELECT SUM(v) OVER (PARTITION BY k ORDER BY `at` RANGE BETWEEN INTERVAL '0.03' SECOND PRECEDING AND CURRENT ROW) FROM t";
    over_all(t T: Click = click) "SELECT LAG(s) OVER w, RANK() OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY `at`)";
    over_values(t T: Change<Fact> = fact if true) "SELECT s, SUM(k) OVER (PARTITION BY s ORDER BY v) FROM t";
    sort_by_time(t T: Click = click) "SELECT `at`, s, CURRENT_WATERMARK(`at`) AS mark FROM t ORDER BY `at`, s";
    batch(l L: Click = click if true, r R: Click = click if false; batch)
        "SELECT k, n, RANK() OVER (ORDER BY n) FROM (
           SELECT k, COUNT(*) AS n FROM (SELECT k, s FROM (SELECT * FROM l ORDER BY v, s, k LIMIT 20) INTERSECT ALL SELECT k, s FROM r) GROUP BY k)";
}

/// The release did not heed these hints, so its state has no stamps.
mod hinted {
    use super::*;

    cases! {
        keep_last(t T: Click = click)
            "SELECT k, v FROM (SELECT /*+ STATE_TTL('t' = '1 d') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY `at` DESC) AS n FROM t) WHERE n = 1";
        top_n(t T: Change<Fact> = fact if true)
            "SELECT /*+ STATE_TTL('t' = '1 d') */ * FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY k) AS n FROM t) WHERE n <= 12";
    }
}

#[test]
fn count_windows() {
    table! { struct Q(t: Click) = t.add_columns(proctime().alias(pt)).window(Slide.over(5.rows()).every(2.rows()).on(pt).alias(w)).group_by(w, k).select(k, v.sum()); }
    check("count_windows", |steps, breaks| {
        let fresh = || Q::by_hand().unwrap().with_state_backend(backend());
        let (mut query, mut changes, mut snapshot) = (fresh(), Vec::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            let bytes = match breaks(at) {
                Break::None => None,
                Break::Anew => Some(query.snapshot().unwrap()),
                Break::From(bytes) => Some(bytes.to_vec()),
            };
            if let Some(bytes) = bytes {
                (query, snapshot) = (fresh().restore(&bytes).unwrap(), bytes);
            }
            query.push(Q::T, &step.click).unwrap();
            changes.push(query.changes().unwrap().map(|change| change.to_string()).collect());
        }
        (changes, snapshot)
    });
}

/// Only a table can follow this operator, so it is stopped after each row of a script.
#[test]
fn conflicts() {
    #[derive(Table, Debug, PartialEq)]
    struct Latest {
        #[table(primary_key)]
        remainder: i64,
        n: i64,
    }
    let run = |scratch: &Scratch, stops: bool| {
        let (handle, mut changes) = (OnceLock::<Handle>::new(), Vec::new());
        let job = sql!(
            "CREATE TABLE t (id INT NOT NULL) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '30');
             INSERT INTO o SELECT MOD(COUNT(*), 3), COUNT(*) FROM t GROUP BY MOD(id * id, 7) ON CONFLICT DO DEDUPLICATE",
            o: Change<Latest> = |change| {
                changes.push(change);
                handle.get().filter(|_| stops).inspect(|handle| handle.stop());
            },
        );
        handle.set(job.handle()).unwrap();
        job.with_checkpoints(scratch.checkpoints())
            .with_state_backend(backend())
            .run_blocking()
            .unwrap();
        changes
    };
    let (_warnings, scratch, unbroken) = (quietly(), Scratch::new(), run(&Scratch::new(), false));
    let trial = Trial { backends: backends(200), ..Trial::default() };
    let other = Scratch::new();
    assert_eq!(
        trial.run(0, |_| (0..31).flat_map(|_| run(&other, true)).collect::<Vec<_>>()),
        unbroken
    );

    let mut so_far: Vec<_> = (0..15).flat_map(|_| run(&scratch, true)).collect();
    let (path, bytes) = (scratch.saved().remove(0), std::fs::read(&scratch.saved()[0]).unwrap());
    std::fs::write(path, fixture("conflicts", &bytes)).unwrap();
    so_far.extend((0..16).flat_map(|_| run(&scratch, true)));
    assert_eq!(so_far, unbroken);
}
