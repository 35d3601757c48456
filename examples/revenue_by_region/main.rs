//! Keeps a joined, aggregated table current from PostgreSQL to PostgreSQL, and a live view of it.
//!
//! ```sh
//! psql "$DATABASE_URL" --file examples/revenue_by_region/tables.sql
//! cargo run --example revenue_by_region --features postgres -- "$DATABASE_URL" checkpoints
//! ```
//!
//! Change `orders` or `customers` while it runs. It can be killed at any time, and goes on where it was.

mod revenue;

use typed_table::Checkpoints;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [url, directory] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give the database's URL and a directory for checkpoints".into());
    };
    let (mut view, program) = revenue::keep(url, "revenue_by_region");
    let checkpoints = Checkpoints::new(directory).interval(std::time::Duration::from_secs(1));
    let job = tokio::spawn(program.with_checkpoints(checkpoints).run());
    while view.changed().await? {
        let regions = view.rows().into_iter().map(|row| format!("{} {}", row.region, row.revenue));
        println!("{}", Vec::from_iter(regions).join(", "));
    }
    job.await??;
    Ok(())
}
