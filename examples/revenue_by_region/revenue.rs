//! The job. `tests/databases` runs it against a real server.

use typed_table::connector::{Jdbc, PostgresCdc};
use typed_table::prelude::*;
use typed_table::{Program, QuerySet, View};

#[derive(Table)]
pub struct Customer {
    #[table(primary_key)]
    id: i64,
    region: String,
}

#[derive(Table)]
pub struct Order {
    #[table(primary_key)]
    id: i64,
    customer_id: i64,
    cents: i64,
}

sql! {
    pub struct Revenue(orders: Change<Order>, customers: Change<Customer>) =
        "SELECT region, SUM(cents) AS revenue FROM orders JOIN customers ON customers.id = customer_id GROUP BY region";
}

#[derive(Table)]
struct Stored {
    #[table(primary_key)]
    region: String,
    revenue: i64,
}

/// The view shows each commit at once, and the table gets it with the next checkpoint.
pub fn keep(url: &str, slot: &str) -> (View<Revenue>, Program) {
    let follow = |table| PostgresCdc::new(url, table, slot);
    let (revenue, shared) = Revenue::query(follow("orders"), follow("customers")).share();
    let mut set = QuerySet::new();
    let view = set.view("view", revenue);
    set.add(
        "table",
        sql!(
            "INSERT INTO stored SELECT * FROM revenue",
            revenue: Revenue = &shared,
            stored: Change<Stored> = Jdbc::new(url, "revenue"),
        ),
    );
    (view.erase_key(), set.into_program())
}
