use typed_table::prelude::*;

#[derive(Table)]
struct Login {
    #[table(rowtime)]
    at: i64,
    host: String,
}

fn main() {
    let _ = sql!("SELECT date_trunc('hour', at) FROM logins", logins: Login = []);
    let _ = sql!(
        "SELECT COUNT(*) FROM logins JOIN hosts ON host = name GROUP BY TUMBLE(at, INTERVAL '1' HOUR)",
        logins: Login = [],
        hosts(name): (String,) = [],
    );
}
