use typed_table::prelude::*;

struct Sale {
    name: String,
}

fn run(sales: Vec<Sale>) {
    let _ = sql!("SELECT name FROM sales", sales: Sale = sales);
}

fn main() {}
