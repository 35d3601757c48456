//! Files that are not UTF-8.

use std::path::Path;

use typed_table::connector::{Csv, Json, Raw};
use typed_table::prelude::*;

use crate::support::{Sale, file, gzip, printed, quietly, run};

const TEXT: &str = "name,amount\r\nZoë €,1\r\n";

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// The rows, and then the error if there is one.
fn read(name: &str, bytes: &[u8], set_up: fn(FileSystem) -> FileSystem) -> Vec<String> {
    let file = file(name, bytes);
    let (mut rows, outcome) =
        run(sql!("SELECT * FROM t", t: Sale = set_up(FileSystem::new(&file.path))));
    rows.extend(outcome.err().map(|error| error.to_string()));
    rows
}

#[test]
fn a_byte_order_mark_or_the_option_names_the_character_set() {
    let (marked, expected) = (format!("\u{feff}{TEXT}"), ["+I[Zoë €, 1]"]);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf_16(&marked, order)) {
        assert_eq!(read("s.csv", &bytes, |files| files), expected);
        assert_eq!(read("s.csv.gz", &gzip(&bytes), |files| files), expected);
        assert_eq!(read("s.csv", &bytes, |files| files.charset("windows-1252")), expected);
    }
    let western = b"name,amount\r\nZo\xeb \x80,1\r\n";
    for (name, bytes) in
        [("s.csv", &western[..]), ("s.gz", &gzip(western)), ("s", marked.as_bytes())]
    {
        assert_eq!(read(name, bytes, |files| files.charset("Windows-1252")), expected);
    }
    assert_eq!(
        read("s", &utf_16(TEXT, u16::to_be_bytes), |files| files.charset("UTF-16BE")),
        expected
    );
}

#[test]
fn every_format_and_a_script_read_them() {
    let json = file("s", utf_16("\u{feff}{\"name\": \"𝄞\", \"amount\": 1}\n", u16::to_le_bytes));
    let files = FileSystem::new(&json.path);
    assert_eq!(
        printed(sql!("SELECT * FROM t", t: Sale = files.clone().format(Json::new()))),
        ["+I[𝄞, 1]"]
    );
    assert_eq!(
        printed(sql!("SELECT * FROM t", t(line): (String,) = files.format(Raw::new()))),
        [r#"+I[{"name": "𝄞", "amount": 1}]"#]
    );
    let csv = file("s", b"\x93\xfa\x96\x7b,1\n");
    let query = sql!(
        "CREATE TABLE t (name STRING, amount INT) WITH (
           'connector' = 'filesystem', 'path' = :path, 'format' = 'csv', 'source.charset' = 'Shift_JIS')",
        path: &Path = &csv.path,
        from t,
    );
    assert_eq!(printed(query), ["+I[日本, 1]"]);
}

#[test]
fn bytes_that_are_no_character_name_their_place_and_the_option() {
    let _warnings = quietly();
    let assert_fails = |given: Vec<String>, cause: &str| {
        let error = given.last().unwrap();
        assert!(error.contains(cause) && error.contains("'source.charset'"), "{given:?}");
    };
    assert_fails(
        read("s", b"name,amount\nZo\xeb,1\n", |files| files),
        "s:2: this line is not UTF-8",
    );
    let start = utf_16("\u{feff}name,amount\nAnn,1\n", u16::to_le_bytes);
    let lone_surrogate =
        [&start, &[0x00, 0xD8][..], &utf_16(",2\nBo,3\n", u16::to_le_bytes)].concat();
    assert_fails(read("s", &lone_surrogate, |files| files), "s:3: this line is not valid UTF-16LE");
    assert_eq!(
        read("s", &lone_surrogate, |files| files.format(Csv::new().ignore_parse_errors())),
        ["+I[Ann, 1]", "+I[Bo, 3]"]
    );
    assert_fails(read("s", &start[..start.len() - 1], |files| files), "ends inside a character");
    assert_fails(read("s", TEXT.as_bytes(), |files| files.charset("EBCDIC")), "'windows-1252'");
}

#[test]
fn zeros_after_gzip_are_padding_and_other_bytes_are_an_error() {
    let (first, second) = (gzip("name,amount\nAnn,1\n"), gzip("Bo,2"));
    let padded = [&first[..], &[0; 3], &second, &vec![0; 70_000]].concat();
    assert_eq!(read("s.gz", &padded, |files| files), ["+I[Ann, 1]", "+I[Bo, 2]"]);
    for garbage in [&b"x"[..], b"\0\0\0and some more bytes"] {
        let given = read("s.gz", &[&first, garbage].concat(), |files| files);
        assert!(given.last().unwrap().contains("s.gz: cannot read the file as gzip"), "{given:?}");
    }
}
