use typed_table::prelude::*;

#[derive(Table)]
enum Status {
    Open,
}

#[derive(SqlType)]
enum Shape {
    Circle(f64),
}

#[derive(Table)]
struct Drawing {
    shape: Shape,
}

fn main() {
    let _ = sql!("SELECT * FROM t", t: Drawing = Vec::<Drawing>::new()).print().run_blocking();
}
