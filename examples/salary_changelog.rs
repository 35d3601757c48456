//! Sums salaries by name, and prints each change to the result. Run it from the repository's root.

use futures::TryStreamExt;
use typed_table::prelude::*;

#[tokio::main]
async fn main() -> Result<(), typed_table::Error> {
    let query = sql!(
        "CREATE TABLE salaries (id INT, name STRING, salary INT)
         WITH ('connector' = 'filesystem', 'path' = 'examples/data/salaries.csv', 'format' = 'csv');

         SELECT name, SUM(salary) AS total FROM salaries GROUP BY name"
    );
    let mut changes = query.changelog();
    while let Some(change) = changes.try_next().await? {
        println!("{change}");
    }
    Ok(())
}
