//! Aggregates that are written in Rust.

use std::collections::BTreeSet;
use std::error::Error;
use std::num::ParseIntError;

use rust_decimal::Decimal;
use typed_table::prelude::*;
use typed_table::{Aggregate, aggregate};

use crate::changes::{Folded, maybe};
use crate::support::{at, printed, run};
use crate::trials::{Pushed, for_trials};

/// The sum of the products, where a NULL factor is 1.
#[derive(Default, Clone)]
struct Dot(i64);

#[aggregate]
impl Aggregate<(i64, Option<i64>)> for Dot {
    type Output = i64;

    fn add(&mut self, (value, factor): (i64, Option<i64>)) {
        self.0 += value * factor.unwrap_or(1);
    }

    fn retract(&mut self, (value, factor): (i64, Option<i64>)) {
        self.add((-value, factor));
    }

    fn merge(&mut self, later: &Self) {
        self.0 += later.0;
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

mod text {
    #[derive(Default, Clone)]
    pub struct Initials(String);

    #[typed_table::aggregate]
    impl typed_table::Aggregate<&str> for Initials {
        type Output = String;

        fn add(&mut self, word: &str) {
            self.0.extend(word.chars().next());
        }

        fn result(&self) -> String {
            self.0.clone()
        }
    }
}

#[test]
fn it_follows_changes_with_distinct_and_filter() {
    type Row = (i32, Option<i32>, Option<i32>);
    for_trials(|random| {
        let query = || {
            sql!(
                "SELECT k, dot(v, w), Dot(DISTINCT v, w) FILTER (WHERE v > 0) FROM t GROUP BY k" => (i32, i64, i64),
                t(k, v, w): Change<(i32, Option<i32>, Option<i32>)> = Vec::<Change<Row>>::new(),
                fn Dot,
            )
        };
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        let product = |row: &Row| i64::from(row.1.unwrap_or(0) * row.2.unwrap_or(1));
        for _ in 0..30 {
            let new_row =
                |random: &mut fastrand::Rng| (random.i32(0..2), maybe(random, 3), maybe(random, 3));
            for change in input.change(random, new_row) {
                output.apply(graph.push::<0, _>(&change));
            }
            let keys: BTreeSet<i32> = input.rows().iter().map(|row| row.0).collect();
            output.assert_is(keys.into_iter().map(|key| {
                let group = || input.rows().iter().filter(|row| row.0 == key);
                let distinct: BTreeSet<&Row> = group().filter(|row| row.1 > Some(0)).collect();
                (key, group().map(product).sum(), distinct.into_iter().map(product).sum())
            }));
        }
    });
}

#[test]
fn it_runs_in_a_window_and_hides_a_built_in_function() {
    let query = sql!(
        "SELECT MAX(word) FROM t GROUP BY TUMBLE(at, INTERVAL '1' SECOND) HAVING MAX(word) <> 'x'",
        #[table(rowtime = at)] t(at, word): (chrono::NaiveDateTime, &str) =
            [(at(0), "new"), (at(5), "york"), (at(1000), "x"), (at(2000), "é")],
        fn text::Initials as max,
    );
    assert_eq!(printed(query), ["+I[ny]", "+I[é]"]);
}

#[test]
fn long_frames_slide_with_and_without_merge() {
    let query = sql!(
        "SELECT dot(n, 2) OVER w, initials(CAST(n % 10 AS STRING)) OVER w
         FROM t WINDOW w AS (ORDER BY n ROWS 39 PRECEDING)" => (i64, String),
        t(n): (i64,) = (0..100).map(|n| (n,)),
        fn Dot,
        fn text::Initials,
        batch,
    );
    let expected = (0..100i64).map(|n| {
        let frame = || (n - 39).max(0)..=n;
        (frame().sum::<i64>() * 2, frame().map(|n| (n % 10).to_string()).collect::<String>())
    });
    assert_eq!(query.collect_blocking().unwrap(), expected.collect::<Vec<_>>());
}

#[test]
fn its_error_names_the_call_and_the_row() {
    #[derive(Default, Clone)]
    struct Parsed(i32, Option<ParseIntError>);

    #[aggregate(sql_type = "DECIMAL(10, 1)")]
    impl Aggregate<&str> for Parsed {
        type Output = Result<Decimal, ParseIntError>;

        fn add(&mut self, text: &str) {
            match text.parse::<i32>() {
                Ok(number) => self.0 += number,
                Err(error) => self.1 = Some(error),
            }
        }

        fn result(&self) -> Self::Output {
            self.1.clone().map_or(Ok(self.0.into()), Err)
        }
    }

    let (printed, outcome) =
        run(sql!("SELECT parsed(f0) FROM t", t: (&str,) = [("4",), ("x",)], fn Parsed));
    let error = outcome.unwrap_err();
    assert_eq!(printed, ["+I[4.0]"]);
    let expected = "row 2 of `t`: invalid digit found in string, in `Parsed(…)` at tests/api/user_aggregates.rs";
    assert!(error.to_string().starts_with(expected), "{error}");
    assert!(error.source().unwrap().is::<ParseIntError>());
}

#[test]
fn it_can_fall_out_of_a_top_n_whatever_its_name() {
    let query = sql!(
        "SELECT k, MAX(v, 1) AS total FROM t GROUP BY k ORDER BY total DESC LIMIT 1" => (i32, i64),
        t(k, v): (i32, i64) = [(1, 9), (2, 5), (1, -8)],
        fn Dot as MAX,
    );
    let (view, job) = query.materialize();
    job.run_blocking().unwrap();
    assert_eq!(view.rows(), [(2, 5)]);
}

#[test]
fn a_repeated_call_has_one_state() {
    let query = sql!(
        "SELECT dot(f0, 2) FROM t HAVING dot(f0, 2) > 2",
        t: (i64,) = [(1,), (2,)],
        fn Dot,
    );
    assert_eq!(query.explain().matches("Dot(").count(), 1, "{query:?}");
    assert_eq!(printed(query), ["+U[6]"]);
}
