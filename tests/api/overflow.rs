//! A result that does not fit its type is an error, and one that fits is right.

use ChangeKind::*;
use typed_table::ErrorKind;
use typed_table::prelude::*;
use typed_table::value::Decimal;

use crate::support::{file, for_seeds, printed, quietly, run};

const BILLIONS: i32 = 2_000_000_000;

#[test]
fn each_operator_and_cast_names_its_overflow() {
    let outcome = |case: i32| {
        let query = sql!(
            "SELECT CASE n
                 WHEN 0 THEN CAST(i + i AS STRING)
                 WHEN 1 THEN CAST(least - 1 AS STRING)
                 WHEN 2 THEN CAST(big * 2 AS STRING)
                 WHEN 3 THEN CAST(least / -1 AS STRING)
                 WHEN 4 THEN CAST(-least AS STRING)
                 WHEN 5 THEN CAST(ABS(least) AS STRING)
                 WHEN 6 THEN CAST(ROUND(least, -1) AS STRING)
                 WHEN 7 THEN CAST(d * d AS STRING)
                 WHEN 8 THEN CAST(wide + wide AS STRING)
                 WHEN 9 THEN CAST(ROUND(wide, -38) AS STRING)
                 WHEN 10 THEN CAST(CAST(i AS SMALLINT) AS STRING)
                 WHEN 11 THEN CAST(CAST(d AS TINYINT) AS STRING)
                 WHEN 12 THEN CAST(CAST(wide AS INT) AS STRING)
                 WHEN 13 THEN CAST(CAST(d AS FLOAT) AS STRING)
                 WHEN 14 THEN CAST(CAST(i AS DECIMAL(5, 1)) AS STRING)
                 WHEN 15 THEN CAST(CAST(wide AS DECIMAL(38, 2)) AS STRING)
                 WHEN 16 THEN CAST(CAST(d AS DECIMAL(38, 0)) AS STRING)
                 WHEN 17 THEN CAST(CAST(d / 0 AS BIGINT) AS STRING)
                 WHEN 18 THEN CAST(CAST(CAST(big AS STRING) AS INT) AS STRING)
                 WHEN 19 THEN CAST(CAST(CAST(d AS STRING) AS FLOAT) AS STRING)
                 WHEN 20 THEN CAST(CAST(ARRAY[big] AS ARRAY<INT>) AS STRING)
                 WHEN 21 THEN CAST(INTERVAL '2' SECOND * big AS STRING)
                 WHEN 22 THEN CAST(-(INTERVAL '1' YEAR * d / 2) AS STRING)
                 WHEN 23 THEN CAST(DATE '2024-01-01' + INTERVAL '2' DAY * i AS STRING)
                 WHEN 24 THEN CAST(TIMESTAMPADD(MONTH, i, TIMESTAMP '2024-01-01 00:00:00') AS STRING)
                 WHEN 25 THEN CAST(TIMESTAMPDIFF(SECOND, DATE '1900-01-01', DATE '2024-01-01') AS STRING)
                 WHEN 26 THEN CAST(TIMESTAMPDIFF(NANOSECOND, DATE '1500-01-01', DATE '2024-01-01') AS STRING)
                 ELSE CONCAT_WS(' ', CAST(i - 1 + 1 AS STRING), CAST(least % -1 AS STRING), CAST(d / 0 AS STRING))
             END FROM t",
            t(n, i, least, big, d, wide): (i32, i32, i32, i64, f64, Option<i128>) =
                [(case, BILLIONS, i32::MIN, i64::MAX, 1e300, Some(9 * 10_i128.pow(37)))],
        );
        run(query)
    };
    let overflows = [
        ("INT", "i + i"),
        ("INT", "least - 1"),
        ("BIGINT", "big * 2"),
        ("INT", "least / -1"),
        ("INT", "-least"),
        ("INT", "ABS(least)"),
        ("INT", "ROUND(least, -1)"),
        ("DOUBLE", "d * d"),
        ("DECIMAL(38, 0)", "wide + wide"),
        ("DECIMAL(38, 0)", "ROUND(wide, -38)"),
        ("SMALLINT", "CAST(i AS SMALLINT)"),
        ("TINYINT", "CAST(d AS TINYINT)"),
        ("INT", "CAST(wide AS INT)"),
        ("FLOAT", "CAST(d AS FLOAT)"),
        ("DECIMAL(5, 1)", "CAST(i AS DECIMAL(5, 1))"),
        ("DECIMAL(38, 2)", "CAST(wide AS DECIMAL(38, 2))"),
        ("DECIMAL(38, 0)", "CAST(d AS DECIMAL(38, 0))"),
        ("BIGINT", "CAST(d / 0 AS BIGINT)"),
        ("INT", "CAST(CAST(big AS STRING) AS INT)"),
        ("FLOAT", "CAST(CAST(d AS STRING) AS FLOAT)"),
        ("INT", "CAST(ARRAY[big] AS ARRAY<INT>)"),
        ("INTERVAL", "INTERVAL '2' SECOND * big"),
        ("INTERVAL", "INTERVAL '1' YEAR * d"),
        ("DATE", "DATE '2024-01-01' + INTERVAL"),
        ("TIMESTAMP", "TIMESTAMPADD(MONTH"),
        ("INT", "TIMESTAMPDIFF(SECOND"),
        ("BIGINT", "TIMESTAMPDIFF(NANOSECOND"),
    ];
    for (case, (target, sql)) in (0..).zip(overflows) {
        let error = outcome(case).1.unwrap_err();
        let named = [format!("overflows {target} ("), format!("in `{sql}")];
        assert!(named.iter().all(|part| error.reason().contains(part)), "{case}: {error}");
        assert_eq!(error.kind(), ErrorKind::Expression);
    }
    assert!(outcome(0).1.unwrap_err().reason().contains("CAST(… AS BIGINT)"));
    assert_eq!(outcome(-1).0, ["+I[2000000000 0 Infinity]"]);
}

#[test]
fn try_cast_gives_null_and_case_guards_a_column() {
    let query = sql!(
        "SELECT TRY_CAST(n AS INT), CAST(TRY_CAST(d AS TINYINT) AS STRING), TRY_CAST(n * 1.0 AS SMALLINT),
                COALESCE(TRY_CAST(n AS DECIMAL(3, 1)), 0), TRY_CAST(ARRAY[n] AS ARRAY<INT>), TRY_CAST(d AS FLOAT),
                TRY_CAST(3000000000 AS INT), CASE WHEN n < 100 THEN square END
         FROM (SELECT *, n * n AS square FROM t)",
        t(n, d): (i64, Option<f64>) = [(7, Some(-128.9)), (i64::MAX, Some(1e300)), (100, Some(f64::NAN))],
    );
    assert_eq!(
        printed(query),
        [
            "+I[7, -128, 7, 7.0, [7], -128.9, null, 49]",
            "+I[null, null, null, 0.0, null, null, null, null]",
            "+I[100, null, 100, 0.0, [100], NaN, null, null]",
        ]
    );
}

#[test]
fn the_setting_keeps_flinks_results() {
    let huge = Some(9 * 10_i128.pow(37));
    let query = sql!(
        "SELECT SUM(i), SUM(wide), MAX(i + i), MAX(wide + wide), MAX(TRY_CAST(i AS TINYINT)) FROM t",
        t(i, wide): (i32, Option<i128>) = [(BILLIONS, huge), (BILLIONS, huge), (0, Some(1))],
        SET "table.exec.overflow" = "flink",
    );
    let changes = printed(query);
    assert_eq!(changes[2], "+U[-294967296, null, -294967296, null, 0]");
    assert_eq!(changes[4], "+U[-294967296, 1, 0, 2, 0]");
}

#[test]
fn a_sum_in_a_script_fails_after_the_results_that_fit() {
    let csv = file("amounts.csv", "60000000000000000000\n60000000000000000000\n1\n");
    let query = sql!(
        "CREATE TABLE t (n DECIMAL(38, 18)) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT SUM(n) FROM t",
        path: &std::path::Path = &csv.path,
    );
    let (changes, outcome) = run(query);
    assert_eq!(changes, ["+I[60000000000000000000.000000000000000000]"]);
    let error = outcome.unwrap_err();
    assert!(error.reason().starts_with("SUM overflows DECIMAL(38, 18) ("), "{error}");
    assert!(error.reason().ends_with("in `SUM(n)`") && error.line() == Some(2), "{error}");
}

#[test]
fn only_the_final_sum_of_a_batch_must_fit() {
    for_seeds(|random| {
        let values: Vec<i64> = (0..random.usize(1..9)).map(|_| random.i64(..)).collect();
        // A decimal of 38 digits and a double overflow about as often as the integer does.
        let (unit, factor) = (10_i128.pow(19), 2.0_f64.powi(961));
        let row = |&n: &i64| (n, i128::from(n) * unit, (n >> 20 << 20) as f64 * factor);
        let query = sql!(
            "SELECT SUM(n), AVG(n), AVG(CAST(wide AS DECIMAL(38, 0)) * 0.000001), AVG(d) FROM t"
                => (Option<i64>, Option<i64>, Option<Decimal<38, 6>>, Option<f64>),
            t(n, wide, d): (i64, i128, f64) = values.iter().map(row).collect::<Vec<_>>(),
            batch,
        );
        #[cfg(feature = "parallel")]
        let query = query.with_parallelism(random.usize(1..3));
        let (sum, count) =
            (values.iter().map(|&n| i128::from(n)).sum::<i128>(), values.len() as i128);
        match (query.collect_blocking(), i64::try_from(sum)) {
            (Ok(rows), Ok(fitting)) => {
                let (total, average, wide, double) = rows[0];
                assert_eq!((total, average), (Some(fitting), Some((sum / count) as i64)));
                assert!((wide.unwrap().unscaled() - sum * unit / count).abs() <= 1);
                assert!((double.unwrap() / factor - (sum / count) as f64).abs() < 2e6);
            }
            (Err(error), Err(_)) => {
                assert!(error.reason().starts_with("SUM overflows BIGINT"), "{error}")
            }
            (outcome, _) => panic!("{outcome:?} for a sum of {sum}"),
        }
    });
}

#[test]
fn an_average_that_fits_is_right() {
    let wide = Decimal::<38, 6>::from_unscaled(9 * 10_i128.pow(37)).unwrap();
    let query = sql!(
        "SELECT AVG(i), AVG(n), AVG(wide), AVG(d), AVG(DISTINCT n) FROM t",
        t(i, n, wide, d): (i32, i64, Decimal<38, 6>, f64) =
            [0, 2, 4].map(|less| (BILLIONS, i64::MAX - less, wide, 2.0_f64.powi(1023))),
        batch,
    );
    let (n, d) = (i64::MAX - 2, "8.98846567431158E307");
    assert_eq!(printed(query), [format!("+I[{BILLIONS}, {n}, {wide}, {d}, {n}]")]);
}

#[test]
fn half_an_update_is_no_overflow() {
    let after = |last: &[(ChangeKind, i32)]| {
        let first = [
            (Insert, BILLIONS),
            (Insert, -BILLIONS),
            (Insert, BILLIONS),
            (UpdateBefore, -BILLIONS),
        ];
        let changes = first.iter().chain(last).map(|&(kind, n)| Change::new(kind, (n,)));
        run(sql!("SELECT SUM(n) FROM t", t(n): Change<(i32,)> = changes.collect::<Vec<_>>()))
    };
    let (changes, outcome) = after(&[(UpdateAfter, 5 - BILLIONS)]);
    assert_eq!(changes[5..], ["-D[2000000000]", "+I[2000000005]"]);
    outcome.unwrap();
    for last in [&[(UpdateAfter, 0)][..], &[]] {
        assert!(after(last).1.unwrap_err().reason().starts_with("SUM overflows INT"));
    }
}

sql! {
    struct Hops(#[table(rowtime = at)] t(at, n): (i64, i32)) =
        "SELECT SUM(n) AS total FROM HOP(TABLE t, DESCRIPTOR(at), INTERVAL '1' SECOND, INTERVAL '2' SECOND)
         GROUP BY window_start, window_end";
}

#[test]
fn a_window_goes_beyond_its_type_and_back_across_a_restart() {
    let mut first = Hops::by_hand().unwrap();
    for _ in 0..2 {
        first.push(Hops::T, &(100, BILLIONS)).unwrap();
    }
    let saved = first.snapshot().unwrap();
    assert!(first.end(Hops::T).unwrap_err().reason().starts_with("SUM overflows INT"));

    let mut second = Hops::by_hand().unwrap().restore(&saved).unwrap();
    second.push(Hops::T, &(200, -BILLIONS)).unwrap();
    second.end(Hops::T).unwrap();
    let totals: Vec<_> = second.changes().unwrap().map(|change| change.row.total).collect();
    assert_eq!(totals, [BILLIONS; 2]);
}

#[test]
fn the_error_names_the_one_of_several_sums_that_overflows() {
    sql! {
        struct Totals(t(a, b): (i32, i32)) = "SELECT SUM(a) AS x, SUM(b) AS y FROM t";
    }
    sql! {
        struct Guarded(t(a, b): (i32, i32)) =
            "SET 'table.exec.on-error' = 'set-aside'; SELECT SUM(a) AS x, SUM(b) AS y FROM t";
    }
    let _warnings = quietly();
    for (row, call) in [((i32::MAX, 1), "in `SUM(a)`"), ((1, i32::MAX), "in `SUM(b)`")] {
        let fatal = Totals::query([row; 2]).for_each(|_| {}).run_blocking().unwrap_err();
        let mut guarded = Guarded::query([row; 2]);
        let mut failed = guarded.failed_rows();
        guarded.for_each(|_| {}).run_blocking().unwrap();
        let set_aside = failed.try_iter().next().unwrap();
        for error in [&fatal, set_aside.error()] {
            assert!(error.reason().ends_with(call) && error.sql_location().is_some(), "{error}");
        }
    }
}
