use typed_table::prelude::*;

#[derive(Default, Clone)]
struct Product(i64);

#[typed_table::aggregate]
impl typed_table::Aggregate<i64> for Product {
    type Output = i64;

    fn add(&mut self, factor: i64) {
        self.0 = (self.0 + 1) * factor - 1;
    }

    fn result(&self) -> i64 {
        self.0 + 1
    }
}

fn main() {
    let _ = sql!("SELECT product(n) FROM (SELECT COUNT(*) AS n FROM t GROUP BY f0)", t: (i32,) = [(1,)], fn Product);
    let _ = sql!("SELECT product(f0) FROM t", t: (&str,) = [("a",)], fn Product);
}
