use typed_table::prelude::*;

#[derive(Table)]
struct Click {
    at: chrono::NaiveDateTime,
}

fn main() {
    sql!(
        "SELECT COUNT(*) FROM clicks GROUP BY TUMBLE(at, INTERVAL '1' MINUTE)",
        clicks: Click = Vec::<Click>::new(),
    );
}
