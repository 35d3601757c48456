//! Several queries that run as one job.

mod restarts;
mod rows;
mod wiring;

use typed_table::prelude::*;

#[derive(Table, Clone, Debug)]
struct Usage {
    id: i64,
    #[table(rowtime, delay = "20ms")]
    at: i64,
    customer: i32,
    units: i64,
}

sql! {
    struct Unique(usage: Usage) =
        "SELECT id, `at`, customer, units FROM usage QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME()) = 1";
}

sql! {
    struct Totals(usage: Unique) = "SELECT customer, SUM(units) AS units FROM usage GROUP BY customer";
}

sql! {
    struct GrandTotal(totals: Totals) = "SELECT COALESCE(SUM(units), 0) AS units FROM totals";
}

sql! {
    struct Windows(usage: Unique) =
        "SELECT window_end, SUM(units) AS units FROM TUMBLE(TABLE usage, DESCRIPTOR(`at`), INTERVAL '0.05' SECOND)
         GROUP BY window_start, window_end";
}

sql! {
    /// It reads one input by two ways.
    struct Repeats(usage: Usage, unique: Unique) =
        "SELECT COUNT(*) - COUNT(DISTINCT id) AS repeats FROM usage JOIN unique USING (id)";
}

/// Times rise, and one row in five comes again.
fn usage(random: &mut fastrand::Rng, count: i64) -> Vec<Usage> {
    let mut rows = Vec::new();
    for id in 0..count {
        let row = Usage {
            id,
            at: id * 3 - random.i64(0..15),
            customer: random.i32(0..5),
            units: random.i64(1..9),
        };
        rows.extend(std::iter::repeat_n(row, 1 + usize::from(random.u8(..5) == 0)));
    }
    rows
}

fn unique_units(rows: &[Usage]) -> i64 {
    rows.chunk_by(|a, b| a.id == b.id).map(|same| same[0].units).sum()
}
