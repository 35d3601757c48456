use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn run(sales: Vec<Sale>) {
    sql!("SELECT name + 1 FROM sales WHERE amount = '5'", sales: Sale = sales);
}

fn main() {}
