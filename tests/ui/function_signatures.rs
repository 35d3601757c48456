#[typed_table::function]
async fn fetch(id: i64) -> String {
    id.to_string()
}

#[typed_table::function]
fn format(id: i64) -> String {
    format!("{id}")
}

#[typed_table::function]
fn first<T: Copy>(items: &[T]) -> T {
    items[0]
}

#[typed_table::function]
fn log(_line: &str) {}

fn main() {}
