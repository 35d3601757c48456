use typed_table::connector::{AsyncSink, BoxError};
use typed_table::prelude::*;

struct Counts;

impl AsyncSink for Counts {
    type Item = (i64,);

    async fn write(&mut self, _: Vec<(i64,)>) -> Result<(), BoxError> {
        Ok(())
    }
}

fn main() {
    let query = sql!("SELECT COUNT(*) FROM t" => (i64,), t(n): (i32,) = [(1,)]);
    let _ = query.write_to(Counts);
}
