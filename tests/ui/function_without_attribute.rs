use typed_table::prelude::*;

fn double(n: i64) -> i64 {
    n * 2
}

fn main() {
    let _ = sql!("SELECT double(1)", fn double);
}
