use serde::Serialize;
use typed_table::prelude::*;

#[derive(SqlType)]
enum Kind {
    Login,
    LoginFailed,
}

#[derive(SqlType, Serialize)]
#[serde(rename_all = "snake_case")]
enum Plan {
    FreeTrial,
    Paid,
}

#[derive(Table)]
struct Event {
    kind: Kind,
    plan: Plan,
}

fn main() {
    let _ = sql!("SELECT 1 FROM events WHERE kind = 'LoginFaild'", events: Event = []);
    let _ = sql!("SELECT 1 FROM events WHERE plan IN ('paid', 'FreeTrial')", events: Event = []);
    let _ = table!(events.filter(kind != "Logout").select(plan), events: Event = []);
}
