use typed_table::prelude::*;

#[derive(Table)]
struct Sale {
    id: i64,
    note: Option<String>,
}

fn main() {
    let _ = sql!("SELECT id FROM sales WHERE note = NULL", sales: Sale = []);
    let _ = sql!("SELECT a.id FROM sales AS a JOIN sales AS b ON a.id = b.id AND b.note <> NULL", sales: Sale = []);
    let _ = sql!("SELECT id FROM sales GROUP BY id HAVING MAX(note) = NULL", sales: Sale = []);
    let _ = sql!("SELECT note FROM sales WHERE id = :id", sales: Sale = [], id: &str = "7");
}
