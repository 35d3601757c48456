use typed_table::prelude::*;

mod model {
    #[derive(typed_table::Table)]
    pub struct Row {
        pub a: i32,
        pub b: i32,
    }

    #[derive(typed_table::Table)]
    pub struct Other {
        pub b: i32,
        pub a: i32,
    }
}

use model::*;

type Row = Other;

fn main() {
    let _ = sql!("SELECT a FROM t", t: Row = Vec::<Other>::new());
}
