//! Sources go back to where they were.

use std::fs;
use std::io::Write;

use typed_table::connector::{Csv, Datagen, Json};
use typed_table::prelude::*;

use super::{Scratch, TO_THE_END};
use crate::support::{Sale, printed, quietly, sales, warnings};

/// Stops the query after every row.
macro_rules! row_by_row {
    ($scratch:expr, $source:expr) => {{
        let (_warnings, query) = (quietly(), || sql!("SELECT name, amount FROM t", t: Sale = $source));
        let runs = std::iter::repeat_with(|| $scratch.run(query(), 1).unwrap()).take_while(|rows| !rows.is_empty());
        let rows: Vec<_> = runs.flatten().collect();
        assert_eq!(rows, printed(query()));
        rows.len()
    }};
}

#[test]
fn files_go_on_after_their_last_row() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    fs::write(
        scratch.path("in/a.csv"),
        b"\xef\xbb\xbfTitle\r\namount;name\r\n1,0;\"A\r\nnn\"\r\n\xff\r\n2.000;Bo",
    )
    .unwrap();
    let mut packed = flate2::write::GzEncoder::new(
        fs::File::create(scratch.path("in/b.csv.gz")).unwrap(),
        Default::default(),
    );
    packed.write_all(b"name,amount\nCy,3\nDee,4\n").and_then(|()| packed.try_finish()).unwrap();
    assert_eq!(
        row_by_row!(
            scratch,
            FileSystem::new(scratch.path("in")).format(Csv::new().ignore_parse_errors())
        ),
        4
    );

    let scratch = Scratch::new();
    fs::write(scratch.path("in"), r#"[{"name": "Ann", "amount": 1}, {"name": "Bo", "amount": 2}]"#)
        .unwrap();
    assert_eq!(row_by_row!(scratch, FileSystem::new(scratch.path("in")).format(Json::new())), 2);
}

#[test]
fn a_file_is_not_read_again_and_keeps_its_line_numbers() {
    let (scratch, write) = (Scratch::new(), |path, text: &str| fs::write(path, text).unwrap());
    let query = || sql!("SELECT amount FROM t", t: Sale = FileSystem::new(scratch.path("in")));
    let name = "n".repeat(100);
    write(scratch.path("in"), &format!("name,amount\n{name},1\nBo,2\n"));
    scratch.run(query(), 1).unwrap();
    write(scratch.path("in"), &format!("name,amount\n{name},1\nBo,x\n"));
    assert_eq!(scratch.run(query(), 1).unwrap_err().line(), Some(3));
    for other in [
        "name,amount\n".to_owned(),
        format!("name,amount\n{name}{name},1\n"),
        format!("NAME,AMOUNT\n{name},1\nBo,2\n"),
    ] {
        write(scratch.path("in"), &other);
        assert!(
            scratch
                .run(query(), 1)
                .unwrap_err()
                .to_string()
                .contains("has changed since the checkpoint")
        );
    }
}

#[test]
fn a_watched_directory_gives_only_its_new_files() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    for name in ["m", "a", "z", "b"] {
        if name == "b" {
            fs::remove_file(scratch.path("in/z")).unwrap();
        }
        fs::write(scratch.path("in").join(name), format!("name,amount\n{name},1\n")).unwrap();
        let watched =
            FileSystem::new(scratch.path("in")).watch(std::time::Duration::from_millis(5));
        assert_eq!(
            scratch.run(sql!("SELECT name FROM t", t: Sale = watched), 1).unwrap(),
            [format!("+I[{name}]")]
        );
    }
}

#[test]
fn sequences_go_on() {
    let scratch = Scratch::new();
    assert_eq!(
        row_by_row!(scratch, Datagen::new().sequence("name", 7..=9).sequence("amount", 1..=9)),
        3
    );
}

#[test]
fn a_source_that_cannot_rewind_is_named() {
    let query = sql!("SELECT name FROM orders", orders: Sale = sales(&[("Ann", 1)]));
    let said = warnings(|| drop(Scratch::new().run(query, TO_THE_END).unwrap()));
    assert!(said.contains("`orders` cannot rewind"), "{said}");
}
