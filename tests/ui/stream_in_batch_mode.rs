use typed_table::prelude::*;

fn main() {
    let _ = sql!("SELECT f0 FROM t", t: (i32,) = futures::stream::repeat((1,)), batch);
}
