use typed_table::prelude::*;

fn main() {
    let _ = sql!(
        "SET 'table.exec.state.unbounded' = 'ERROR';
         SELECT f0, COUNT(*) FROM t GROUP BY f0",
        t: (i32,) = [(1,)],
    );
}
