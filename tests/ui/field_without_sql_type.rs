use std::path::PathBuf;

use typed_table::prelude::*;

#[derive(Table)]
struct Visit {
    from: std::time::Instant,
    files: Vec<PathBuf>,
    counts: (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8),
}

#[derive(Table)]
struct Chain {
    next: Option<Box<Chain>>,
}

#[derive(Table)]
struct Empty {}

fn main() {
    let _ = sql!("SELECT * FROM t", t: Visit = Vec::<Visit>::new()).print();
}
