//! Text that a spreadsheet would run as a formula.

use std::path::Path;

use typed_table::connector::Csv;
use typed_table::prelude::*;

use super::text_in;
use crate::support::{for_seeds, printed, rows};

#[derive(Table, Debug, Clone, PartialEq)]
struct Note {
    text: Option<String>,
    amount: i32,
}

/// Checks that the texts read back, and returns what was written for them.
fn round_trip(texts: &[&str], format: Csv) -> String {
    let note = |text: &&str| Note { text: Some((*text).to_owned()), amount: -1 };
    let (directory, notes) = (tempfile::tempdir().unwrap(), texts.iter().map(note).collect());
    let (notes, files): (Vec<Note>, _) = (notes, FileSystem::new(directory.path()).format(format));
    sql!("INSERT INTO o SELECT * FROM t", t: Note = notes.clone(), o: Note = files.clone())
        .run_blocking()
        .unwrap();
    assert_eq!(rows(sql!("SELECT * FROM t" => Note, t: Note = files)), notes);
    text_in(directory.path())
}

/// The fields as another program reads them.
fn fields(text: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader
        .records()
        .flat_map(|record| record.unwrap().deserialize::<Vec<_>>(None).unwrap())
        .collect()
}

#[test]
fn only_a_formula_under_a_header_gets_an_apostrophe() {
    let formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-", "\t=1", "\r@a", "'=1", "''-a"];
    let others = ["-5", "+4915112345678", "-1.5", "a=1", "'a", "'-5", "'", "\ta"];
    for text in formulas.into_iter().chain(others) {
        let apostrophe = if formulas.contains(&text) { "'" } else { "" };
        let written = |format| fields(&round_trip(&[text], format));
        assert_eq!(written(Csv::new()), ["text", "amount", &format!("{apostrophe}{text}"), "-1"]);
        assert_eq!(written(Csv::new().keep_formulas()), ["text", "amount", text, "-1"]);
        assert_eq!(written(Csv::new().header(false)), [text, "-1"]);
    }
}

#[test]
fn any_text_reads_back() {
    for_seeds(|random| {
        let pieces = ["'", "'", "=", "+", "-", "@", "\t", "\r", " ", "1", ".", "a"];
        let mut text = || (0..random.u8(..5)).map(|_| random.choice(pieces).unwrap()).collect();
        let texts: Vec<String> = (0..30).map(|_| text()).collect();
        let formats = [
            Csv::new(),
            Csv::new().null_literal("-"),
            Csv::new().null_literal("'="),
            Csv::new().quote('\'').delimiter('\t'),
        ];
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        round_trip(&texts, random.choice(formats).unwrap());
    });
}

#[test]
fn a_script_escapes_names_and_arrays_unless_it_says_not_to() {
    for (escapes, expected) in [
        (true, ["'=total", "tags", "-1.5", "'@a;=b"]),
        (false, ["=total", "tags", "-1.5", "@a;=b"]),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let read = printed(sql!(
            "CREATE TABLE f (`=total` DOUBLE, tags ARRAY<STRING>) WITH (
               'connector' = 'filesystem', 'path' = :path, 'format' = 'csv',
               'csv.header' = 'true', 'csv.escape-formulas' = :escapes);
             INSERT INTO f VALUES (-1.5, ARRAY['@a', '=b']);
             CREATE VIEW v AS SELECT `=total` AS total, tags FROM f",
            path: &Path = directory.path(),
            escapes: bool = escapes,
            from v,
        ));
        assert_eq!(read, ["+I[-1.5, [@a, =b]]"]);
        assert_eq!(fields(&text_in(directory.path())), expected);
    }
}
