use typed_table::prelude::*;

fn main() {
    let mut rows = vec![(1,)];
    let _ = sql!("DELETE FROM t WHERE f0 > 0", t: (i32,) = &mut rows);
    let _ = sql!("DELETE FROM t WHERE f0 > 0", t: (i32,) = futures::stream::iter(rows), batch);
}
