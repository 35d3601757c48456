use typed_table::prelude::*;

fn main() {
    let query = sql!("SELECT COUNT(*) FROM t GROUP BY name", t(name): (&str,) = [("Ann",)]);
    let _ = query.upserts();
}
