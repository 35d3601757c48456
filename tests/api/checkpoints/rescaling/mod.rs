//! In format 1, `qty * price` of a plain decimal has six places, and now it has 18. The release
//! wrote `format_1_jobs/decimal_*` with the queries of [`jobs`].

mod jobs;

use std::fmt::Display;
use std::fs;

use futures::executor::block_on;
use jobs::*;
use rust_decimal::Decimal;
use typed_table::prelude::*;
use typed_table::{Error, ErrorKind};

use super::{Scratch, TO_THE_END, numbered};

const CURE: &str = r#"`#[table(sql_type = "DECIMAL(38, 18)")]`"#;

const LATER_TOTALS: [&str; 4] = [
    "-U[a, 3, 1.5000004, 0.7500002, 1.5, 3, 2]",
    "+U[a, 3.0000005, 1.5000009, 0.5000003, 1.000000166666666667, 3, 3]",
    "-U[c, 0.75, 0.25, 0.25, 0.75, 0.75, 1]",
    "+U[c, 10.75, 0.5, 0.25, 5.375, 10, 2]",
];

fn later() -> Vec<Order> {
    vec![order(50, "a", 1, "0.0000005"), order(60, "c", 40, "0.25")]
}

fn all() -> Vec<Order> {
    [earlier(), later()].concat()
}

fn fixture(name: &str) -> Vec<u8> {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/checkpoints/format_1_jobs");
    fs::read(format!("{directory}/decimal_{name}")).unwrap()
}

fn released(name: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("checkpoints/job-1")).unwrap();
    fs::write(scratch.path("checkpoints/job-1/checkpoint-1"), fixture(name)).unwrap();
    scratch
}

/// A change, without the zeros at the ends of its decimals.
fn shown(change: impl Display) -> String {
    let text = change.to_string();
    let (kind, row) = text.split_once('[').unwrap();
    let values = row.trim_end_matches(']').split(", ").map(|value| {
        let number = value.parse().or_else(|_| Decimal::from_scientific(value));
        number.map_or(value.to_owned(), |number| number.normalize().to_string())
    });
    format!("{kind}[{}]", values.collect::<Vec<_>>().join(", "))
}

/// The changes that follow the release's checkpoint of this name.
fn resume<P: Plan>(name: &str, query: Query<P>) -> Result<Vec<String>, Error>
where
    Change<P::Row>: Display,
{
    Ok(released(name).run(query, TO_THE_END)?.into_iter().map(shown).collect())
}

#[test]
fn computed_decimals_are_rescaled_and_those_beside_them_are_not() {
    assert_eq!(resume("totals", Totals::query(numbered(all()))).unwrap(), LATER_TOTALS);
}

#[test]
fn the_next_snapshot_is_of_format_2_and_is_not_rescaled_again() {
    let mut migrated = Totals::by_hand().unwrap().restore(&fixture("totals_by_hand")).unwrap();
    let snapshot = migrated.snapshot().unwrap();
    assert!(snapshot.starts_with(b"typed-table checkpoint\n\x02\0\0\0"));
    for mut query in [migrated, Totals::by_hand().unwrap().restore(&snapshot).unwrap()] {
        later().iter().for_each(|row| query.push(Totals::ORDERS, row).unwrap());
        assert_eq!(query.changes().unwrap().map(shown).collect::<Vec<_>>(), LATER_TOTALS);
    }
}

#[cfg(feature = "parallel")]
#[test]
fn any_number_of_workers_resumes() {
    for (name, workers) in [("totals", 3), ("totals_of_workers", 1), ("totals_of_workers", 2)] {
        let query = Totals::query(numbered(all())).with_parallelism(workers);
        let mut changes = resume(name, query).unwrap();
        changes.sort_by_key(|change| change.contains("[c"));
        assert_eq!(changes, LATER_TOTALS, "{name} on {workers}");
    }
}

#[test]
fn a_query_that_reads_another_resumes_with_it() {
    let changes = resume("of_totals", OfTotals::query(Totals::query(numbered(all())))).unwrap();
    assert_eq!(changes[0], "-U[13.75, 6.7500004, 0.75]");
    assert_eq!(changes.last().unwrap(), "+U[23.7500005, 7.0000009, 3.0000005]");

    let changes = resume("taxed", Taxed::query(Totals::query(numbered(all())))).unwrap();
    assert_eq!(changes.last().unwrap(), "+U[35.62500075, 16.375000166666666667]");
}

#[test]
fn open_windows_and_frames_are_rescaled() {
    assert_eq!(
        resume("windows", Windows::query(numbered(all()))).unwrap(),
        ["+I[a, 3.0000005, 1.5000009]", "+I[b, 10, 5]", "+I[c, 10.75, 0.5]"]
    );
    assert_eq!(
        resume("moving", Moving::query(numbered(all()))).unwrap(),
        ["+I[c, 3, 0.25, 0.75]", "+I[a, 1, 0.0000005, 0.0000005]", "+I[c, 40, 0.25, 10.75]"]
    );
}

#[test]
fn a_top_n_retracts_the_row_that_it_gave_before() {
    assert_eq!(
        resume("best", Best::query(numbered(all()))).unwrap(),
        ["-D[b, 10, 5]", "+I[c, 10.75, 0.5]"]
    );
    assert_eq!(
        resume("best_rounded", BestRounded::query(numbered(all()))).unwrap(),
        ["-D[b, 10, 10, 10]", "+I[c, 10.8, 10, 10.75]"]
    );
}

#[test]
fn each_side_of_a_join_has_its_own_scale() {
    let mut rows: Vec<_> = ["[a, 3, 1.5000004]", "[c, 0.75, 0.25]"].map(String::from).into();
    for change in resume("joined", Joined::query(numbered(all()))).unwrap() {
        match change.split_at(2) {
            ("+I" | "+U", row) => rows.push(row.to_owned()),
            (_, row) => drop(rows.remove(rows.iter().position(|own| own == row).unwrap())),
        }
    }
    assert_eq!(rows, ["[a, 3.0000005, 1.5000009]", "[c, 10.75, 0.5]"]);

    let mut pairs = resume("pairs", Pairs::query(numbered(all()))).unwrap();
    pairs.sort();
    assert_eq!(
        pairs,
        [
            "+I[0, 0.0000005]",
            "+I[0.0000005, 0.0000004]",
            "+I[0.0000005, 0.0000005]",
            "+I[0.75, 0.25]",
            "+I[10, 0.25]",
            "+I[10, 0.25]"
        ]
    );
}

#[test]
fn a_view_has_its_old_rows_under_their_keys() {
    let scratch = released("view");
    let query = ByPrice::query(numbered(all())).with_checkpoints(scratch.checkpoints());
    let (view, job) = query.materialize();
    block_on(job).unwrap();
    let mut rows: Vec<_> =
        view.rows().iter().map(|row| shown(format!("[{}, {}]", row.price, row.revenue))).collect();
    rows.sort();
    assert_eq!(
        rows,
        ["[0.0000004, 0]", "[0.0000005, 0.0000005]", "[0.25, 10.75]", "[1.5, 3]", "[5, 10]"]
    );
}

#[test]
fn a_value_that_no_longer_fits_is_refused() {
    let error = Totals::by_hand().unwrap().restore(&fixture("too_large")).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Checkpoint);
    assert!(error.reason().contains("does not fit its new type, DECIMAL(38, 18)"), "{error}");
    assert!(error.reason().contains(CURE), "{error}");
}

#[test]
fn decimals_that_cannot_be_told_apart_are_refused() {
    let error = resume("ambiguous", Ambiguous::query(numbered(all()))).unwrap_err();
    assert!(error.reason().contains("cannot be told from its other decimals"), "{error}");
    assert!(error.reason().contains(CURE), "{error}");
}

/// The average would be retracted with 18 places, and the Top-N holds it with six.
#[test]
fn state_that_retractions_would_miss_resumes_only_with_the_old_places() {
    let error = resume("best_mean", BestMean::query(numbered(all()))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Checkpoint);
    assert!(error.reason().contains(CURE), "{error}");

    #[derive(Table)]
    struct Written {
        #[table(rowtime, delay = "1ms")]
        at: i64,
        k: String,
        qty: i64,
        #[table(sql_type = "DECIMAL(38, 18)")]
        price: Decimal,
    }
    let rows = [all(), vec![order(70, "b", 0, "1")]].concat().into_iter();
    let rows = rows.map(|Order { at, k, qty, price }| Written { at, k, qty, price });
    let cured = sql!(
        "SELECT k, AVG(qty * price) AS mean FROM orders GROUP BY k ORDER BY mean DESC LIMIT 1",
        orders: Written = numbered(rows.collect()),
    );
    let changes = resume("best_mean", cured).unwrap();
    assert_eq!([&changes[0], changes.last().unwrap()], ["-D[b, 10]", "+I[c, 5.375]"]);
}
