//! Each aggregate function and grouping sets, against a naive computation.

use std::collections::BTreeSet;

use typed_table::prelude::*;

use crate::changes::{Folded, maybe};
use crate::support::{Sale, rows, run, sales};
use crate::trials::{Pushed, for_trials, tried_batch};

type Pair = (i32, Option<i32>);

#[derive(Table, Debug, Clone, PartialEq)]
struct Figures {
    kinds: i64,
    odd_kinds: i64,
    distinct_sum: Option<i32>,
    distinct_mean: Option<i32>,
    odd_rows: i64,
    first: Option<i32>,
    last: Option<i32>,
    joined: Option<String>,
    listed: Option<Vec<Option<i32>>>,
    json: String,
    median: Option<f64>,
    /// Times the square of the count, which makes it a whole number.
    variance: Option<f64>,
}

/// `rows` are in the order of their arrival.
fn figures(rows: &[Pair]) -> Figures {
    let known: Vec<i32> = rows.iter().filter_map(|row| row.1).collect();
    let odd = || rows.iter().filter(|row| row.0 % 2 == 1);
    let kinds = BTreeSet::from_iter(known.iter().copied());
    let distinct_sum = kinds.iter().copied().reduce(|sum, value| sum + value);
    let joined = known.iter().map(i32::to_string).collect::<Vec<_>>().join(",");
    let (mut sorted, count) = (known.clone(), known.len());
    sorted.sort();
    let (sum, squares): (i32, i32) = (known.iter().sum(), known.iter().map(|v| v * v).sum());
    Figures {
        kinds: kinds.len() as i64,
        odd_kinds: BTreeSet::from_iter(odd().filter_map(|row| row.1)).len() as i64,
        distinct_sum,
        distinct_mean: distinct_sum.map(|sum| sum / kinds.len() as i32),
        odd_rows: odd().count() as i64,
        first: known.first().copied(),
        last: known.last().copied(),
        json: format!("[{joined}]"),
        joined: (count > 0).then_some(joined),
        listed: (!rows.is_empty()).then(|| rows.iter().map(|row| row.1).collect()),
        median: (count > 0).then(|| f64::from(sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0),
        variance: (count > 0).then(|| f64::from(count as i32 * squares - sum * sum)),
    }
}

macro_rules! figures {
    ($($bindings:tt)*) => {
        sql!(
            "SELECT COUNT(DISTINCT f1) AS kinds, COUNT(DISTINCT f1) FILTER (WHERE f0 % 2 = 1) AS odd_kinds,
                    SUM(DISTINCT f1) AS distinct_sum, AVG(DISTINCT f1) AS distinct_mean,
                    COUNT(*) FILTER (WHERE f0 % 2 = 1) AS odd_rows,
                    FIRST_VALUE(f1) AS `first`, LAST_VALUE(f1) AS `last`,
                    LISTAGG(CAST(f1 AS STRING)) AS joined, ARRAY_AGG(f1) AS listed,
                    JSON_ARRAYAGG(f1) AS `json`, PERCENTILE(f1, 0.5) AS median,
                    ROUND(VAR_POP(CAST(f1 AS DOUBLE)) * COUNT(f1) * COUNT(f1), 0) AS `variance`
             FROM t" => Figures,
            $($bindings)*
        )
    };
}

fn pair(random: &mut fastrand::Rng) -> Pair {
    (random.i32(0..3), maybe(random, 6))
}

#[test]
fn each_function_follows_changes() {
    for_trials(|random| {
        let query = || figures!(t: Change<(i32, Option<i32>)> = Vec::<Change<Pair>>::new());
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        // A retraction takes the oldest equal value, whichever row that came with.
        let mut values = Folded::default();
        for _ in 0..30 {
            for change in input.change(random, pair) {
                output.apply(graph.push::<0, _>(&change));
                values.apply(Ok(vec![Change::new(change.kind, (0, change.row.1))]));
            }
            let Figures { odd_kinds, odd_rows, .. } = figures(input.rows());
            let expected = Figures { odd_kinds, odd_rows, ..figures(values.rows()) };
            output.assert_is((!input.rows().is_empty()).then_some(expected));
        }
    });
}

#[test]
fn in_batch_mode_each_function_gives_one_row_even_for_no_input() {
    for_trials(|random| {
        let input: Vec<Pair> = (0..random.usize(..12)).map(|_| pair(random)).collect();
        assert_eq!(
            tried_batch!(|| figures!(t: (i32, Option<i32>) = &input, batch), 0 => input),
            [figures(&input)]
        );
    });
}

#[test]
fn in_batch_mode_groups_come_in_the_order_of_their_first_rows() {
    let query = sql!(
        "SELECT name, SUM(amount) FROM sales GROUP BY name" => (String, i32),
        sales: Sale = sales(&[("cy", 1), ("ann", 2), ("bo", 3), ("cy", 4)]),
        batch,
    );
    assert_eq!(rows(query), [("cy".into(), 5), ("ann".into(), 2), ("bo".into(), 3)]);
}

#[test]
fn a_cube_follows_changes() {
    for_trials(|random| {
        let query = || {
            sql!(
                "SELECT GROUPING(k, v), k, v, COUNT(*) FROM t GROUP BY CUBE (k, v)"
                    => (i64, Option<i32>, Option<i32>, i64),
                t(k, v): Change<(i32, Option<i32>)> = Vec::<Change<Pair>>::new(),
            )
        };
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        for _ in 0..20 {
            for change in input.change(random, pair) {
                output.apply(graph.push::<0, _>(&change));
            }
            let in_each_set = |&(k, v): &Pair| {
                [(0, Some(k), v), (1, Some(k), None), (2, None, v), (3, None, None)]
            };
            let mut keys: Vec<_> = input.rows().iter().flat_map(in_each_set).collect();
            keys.sort();
            let groups = keys.chunk_by(|left, right| left == right);
            output
                .assert_is(groups.map(|rows| (rows[0].0, rows[0].1, rows[0].2, rows.len() as i64)));
        }
    });
}

#[test]
fn the_plan_shows_a_global_aggregate_that_grows() {
    let plain = sql!("SELECT SUM(amount), LAST_VALUE(name) FROM sales", sales: Sale = sales(&[]));
    assert!(!plain.explain().contains("unbounded"), "{}", plain.explain());
    let growing = sql!("SELECT COUNT(DISTINCT name) FROM sales", sales: Sale = sales(&[]));
    assert!(growing.explain().contains("[unbounded state: the values of all rows]"));
}

#[test]
fn a_second_row_or_a_bad_percentage_fails_with_its_place() {
    let input = sales(&[("ann", 1), ("bo", 2)]);
    let (printed, outcome) =
        run(sql!("SELECT SINGLE_VALUE(name) FROM sales", sales: Sale = &input));
    let error = outcome.unwrap_err().to_string();
    assert_eq!(printed[0], "+I[ann]");
    assert!(error.contains("there are 2 rows") && error.contains("SINGLE_VALUE(name)"), "{error}");

    let query =
        sql!("SELECT PERCENTILE(amount, :p) FROM sales", sales: Sale = &input, p: f64 = 50.0);
    let error = run(query).1.unwrap_err().to_string();
    assert!(error.contains("50 is not between 0 and 1") && error.contains(":p"), "{error}");
}
