use typed_table::prelude::*;

#[derive(Table)]
struct Visit {
    #[table(sql_type = "INT")]
    page: String,
}

fn main() {}
