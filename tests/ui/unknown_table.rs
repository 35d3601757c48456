use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn run(sales: Vec<Sale>) {
    sql!("SELECT name FROM sale", sales: Sale = sales);
}

fn main() {}
