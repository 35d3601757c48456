use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn run(sales: Vec<Sale>) {
    let query = sql!("SELECT name, COUNT(*) FROM sales GROUP BY name", sales: Sale = sales);
    let _ = query.rows();
}

fn main() {}
