use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    name: String,
    amount: i64,
}

fn run(sales: Vec<Sale>) {
    let query = sql!(
        "SELECT name, amuont
         FROM sales",
        sales: Sale = sales,
    );
    query.for_each(|change| println!("{}", change.row.name));
}

fn main() {}
