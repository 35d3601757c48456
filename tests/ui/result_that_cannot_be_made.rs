use typed_table::prelude::*;

#[derive(Table)]
#[table(remote = std::ops::Range<i32>, partial)]
struct Partial {
    start: i32,
}

#[derive(Table)]
struct Eternal {
    a: Option<&'static str>,
}

fn main() {
    let _ = sql!("SELECT 1 AS `start`" => Partial).rows();
    let _ = sql!("SELECT 'a' AS a" => Eternal).rows();
}
