use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn main() {
    let _ = sql!("SELECT name FROM sales", sales: Sale = vec![1, 2]);
}
