//! What a sink writes reads back equal.

use std::path::Path;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use fastrand::Rng;
use rust_decimal::Decimal;
use typed_table::connector::{Csv, Json};
use typed_table::prelude::*;

use crate::support::{at, for_seeds, rows};

#[derive(Table, Debug, Clone, PartialEq)]
struct Entry {
    text: String,
    note: Option<String>,
    count: Option<i64>,
    share: f64,
    #[table(sql_type = "DECIMAL(12, 3)")]
    price: Decimal,
    day: NaiveDate,
    local: NaiveDateTime,
    instant: DateTime<Utc>,
    bytes: Vec<u8>,
    sizes: Vec<i32>,
    flag: bool,
}

#[derive(Table, Debug, Clone, PartialEq)]
struct Pair {
    left: String,
    right: String,
}

fn text(random: &mut Rng) -> String {
    let pieces = [
        ",", ";", "\t", "|", "\"", "'", "\\", "\n", "\r", "\r\n", " ", "#", "NA", "n", "N", "é",
        "\u{feff}", "\0", "=1+1", "left", "right",
    ];
    (0..random.usize(..4)).map(|_| random.choice(pieces).unwrap()).collect()
}

fn entries(random: &mut Rng) -> Vec<Entry> {
    let entry = |random: &mut Rng| {
        let local = at(random.i64(-10_i64.pow(12)..10_i64.pow(13)));
        Entry {
            text: text(random),
            note: random.bool().then(|| text(random)),
            count: random.bool().then(|| random.i64(..)),
            share: (random.f64() - 0.5) * 10_f64.powi(random.i32(-20..20)),
            price: Decimal::new(random.i64(-999..999) * 10_i64.pow(random.u32(..8)), 3),
            day: local.date(),
            local,
            instant: local.and_utc(),
            bytes: (0..random.usize(..4)).map(|_| random.u8(..)).collect(),
            sizes: (0..random.usize(..3)).map(|_| random.i32(..)).collect(),
            flag: random.bool(),
        }
    };
    (0..random.usize(..12)).map(|_| entry(random)).collect()
}

fn pairs(random: &mut Rng) -> Vec<Pair> {
    let like_header = Pair { left: "left".into(), right: "right".into() };
    (0..20).map(|_| Pair { left: text(random), right: text(random) }).chain([like_header]).collect()
}

macro_rules! round_trip {
    ($row:ident: $rows:expr, $format:expr) => {{
        let (directory, written) = (tempfile::tempdir().unwrap(), $rows);
        let files = FileSystem::new(directory.path()).format($format).roll_at_size(200);
        sql!("INSERT INTO o SELECT * FROM t", t: $row = written.clone(), o: $row = files.clone()).run_blocking().unwrap();
        assert_eq!(rows(sql!("SELECT * FROM t" => $row, t: $row = files)), written, "{}", super::text_in(directory.path()));
    }};
}

#[test]
fn through_csv() {
    for_seeds(|random| {
        let formats = [
            Csv::new(),
            Csv::new().header(false).allow_comments(),
            Csv::new().null_literal("NA").delimiter(';').keep_spaces(),
            Csv::new().escape('\\').null_literal("\\N"),
            Csv::new().quote('\'').escape('\\').delimiter('\t'),
        ];
        let format = random.choice(formats).unwrap();
        round_trip!(Entry: entries(random), format.clone());
        round_trip!(Pair: pairs(random), format);
    });
}

#[test]
fn through_json() {
    for_seeds(|random| {
        let format =
            random.choice([Json::new(), Json::new().omit_nulls().iso_8601_timestamps()]).unwrap();
        round_trip!(Entry: entries(random), format);
    });
}

#[test]
fn through_the_csv_of_a_script() {
    for_seeds(|random| {
        let (directory, written) = (tempfile::tempdir().unwrap(), pairs(random));
        let (no_quotes, comments) =
            random.choice([(true, false), (false, true), (false, false)]).unwrap();
        let query = sql!(
            "CREATE TABLE f (`left` STRING NOT NULL, `right` STRING NOT NULL) WITH (
               'connector' = 'filesystem', 'path' = :path, 'format' = 'csv', 'csv.escape-character' = '\\',
               'csv.disable-quote-character' = :no_quotes, 'csv.allow-comments' = :comments);
             INSERT INTO f SELECT * FROM t;
             SELECT * FROM f" => Pair,
            t: Pair = written.clone(),
            path: &Path = directory.path(),
            no_quotes: bool = no_quotes,
            comments: bool = comments,
        );
        assert_eq!(rows(query), written);
    });
}

#[test]
fn the_csv_crate_reads_what_is_written() {
    for_seeds(|random| {
        let (directory, written) = (tempfile::tempdir().unwrap(), pairs(random));
        sql!("INSERT INTO o SELECT * FROM t", t: Pair = written.clone(), o: Pair = FileSystem::new(directory.path()).format(Csv::new().keep_formulas())).run_blocking().unwrap();
        let text = super::text_in(directory.path());
        let read = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
        assert_eq!(
            read.map(|record| Pair { left: record[0].into(), right: record[1].into() })
                .collect::<Vec<_>>(),
            written
        );
    });
}
