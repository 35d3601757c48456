use typed_table::prelude::*;

#[typed_table::function]
fn shout(text: &str, times: i32) -> String {
    text.repeat(times as usize)
}

fn main() {
    let _ = sql!("SELECT shout(1, 2), shout('a', 3000000000), shout('a'), shoot('a', 1), whisper('a')", fn shout);
    let _ = sql!("SELECT 1", fn shout);
}
