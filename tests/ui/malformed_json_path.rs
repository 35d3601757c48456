use typed_table::prelude::*;

fn main() {
    let _ = sql!("SELECT JSON_VALUE('{}', '$.items[first].name')");
}
