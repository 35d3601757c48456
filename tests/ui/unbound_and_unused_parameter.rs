use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn run(sales: Vec<Sale>) {
    let _ = sql!("SELECT name FROM sales WHERE amount > :floor", sales: Sale = sales, flor: i64 = 1);
}

fn main() {}
