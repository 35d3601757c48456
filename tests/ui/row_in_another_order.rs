use typed_table::prelude::*;

#[derive(Table)]
struct Size {
    width: i32,
    height: i32,
}

fn main() {
    let _ = sql!("SELECT CAST(f0 AS ROW<height INT NOT NULL, width INT NOT NULL>) FROM t" => (Size,), t: (Size,) = Vec::<(Size,)>::new());
}
