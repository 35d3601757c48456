use typed_table::prelude::*;

struct Address;

#[derive(Table)]
struct Visit {
    from: Address,
}

fn main() {
    let _ = sql!("SELECT * FROM t", t: Visit = Vec::<Visit>::new()).print();
}
