use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

#[derive(Table)]
struct Total {
    amount: i32,
    name: String,
}

fn run(sales: Vec<Sale>) {
    sql!("SELECT SUM(amount) AS amount, MAX(name) AS name FROM sales" => Total, sales: Sale = sales);
}

fn main() {}
