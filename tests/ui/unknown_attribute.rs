use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    #[table(renam = "who")]
    name: String,
}

fn run(sales: Vec<Sale>) {
    let _ = sql!("SELECT who FROM sales", sales: Sale = sales);
}

fn main() {}
