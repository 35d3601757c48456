//! The query behind the service.

use std::path::Path;

use serde::{Deserialize, Serialize};
use typed_table::prelude::*;
use typed_table::{Checkpoints, DurableSender, Job, Task, View};

#[derive(Table, Deserialize)]
#[table(proctime = received)]
#[serde(deny_unknown_fields)]
pub struct Sale {
    pub product: String,
    pub amount: u32,
}

/// A row of the table `minutes` or `products`.
#[derive(Table, Clone, PartialEq, Serialize)]
pub struct Line {
    board: String,
    place: i64,
    label: String,
    sales: i64,
    total: i64,
}

/// The union has no key but the whole row, so the view is in order of board and place.
pub fn start(checkpoints: &Path) -> (DurableSender<Sale>, View<Line>, Job<impl Task + use<>>) {
    let (sender, sales) = typed_table::durable_channel();
    // One query gives both tables, so that one checkpoint covers them and they always agree.
    let query = sql!(
        "WITH minutes AS (
           -- Without `window_end` among the keys, a minute shows while it is still open.
           -- In return, its group is held for good.
           SELECT window_start, COUNT(*) AS sales, SUM(amount) AS total
           FROM TUMBLE(TABLE sales, DESCRIPTOR(received), INTERVAL '1' MINUTE)
           GROUP BY window_start),
         products AS (
           SELECT product, COUNT(*) AS sales, SUM(amount) AS total FROM sales GROUP BY product)

         SELECT 'minutes' AS board, ROW_NUMBER() OVER (ORDER BY window_start DESC) AS place,
                COALESCE(DATE_FORMAT(window_start, 'yyyy-MM-dd HH:mm'), '') AS label, sales, total
         FROM minutes QUALIFY place <= 10
         UNION ALL
         SELECT 'products', ROW_NUMBER() OVER (ORDER BY total DESC, product) AS place,
                product, sales, total
         FROM products QUALIFY place <= 10" => Line,
        sales: Sale = sales,
    );
    // A send asks for a checkpoint at once, so the interval does not delay a POST.
    let (view, job) = query.with_checkpoints(Checkpoints::new(checkpoints)).materialize();
    (sender, view.erase_key(), job)
}
