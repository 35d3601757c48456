use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    #[table(rowtime)]
    at: i64,
    amount: i32,
}

fn main() {
    sql! {
        struct Number(sales: Sale, size: i64) = "SELECT SUM(amount) AS total FROM sales GROUP BY TUMBLE(`at`, :size)";
    }
    sql! {
        struct Optional(sales: Sale, size: Option<std::time::Duration>) =
            "SELECT SUM(amount) AS total FROM sales GROUP BY TUMBLE(`at`, :size)";
    }
    sql! {
        struct Delayed(#[table(delay = wait)] sales: Sale, wait: i64) = "SELECT amount FROM sales";
    }
    sql! {
        struct Unbound(#[table(delay = wait)] sales: Sale) = "SELECT amount FROM sales";
    }
}
