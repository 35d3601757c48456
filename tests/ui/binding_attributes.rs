use typed_table::prelude::*;

fn main() {
    let _ = sql!("SELECT * FROM t", t(id): (i32, i64) = [(1, 2)]);
    let _ = sql!("SELECT * FROM t", #[table(rowtime = milis)] t(id, millis): (i32, i64) = [(1, 2)]);
    let _ = sql!("SELECT * FROM t", #[table(rowtime = id)] t(id, millis): (i32, i64) = [(1, 2)]);
    let _ = sql!("SELECT * FROM t", #[table(primary_key(f0))] t: (Option<i32>,) = [(None,)]);
    let _ = sql!("SELECT 1, 2" => (i32,));
}
