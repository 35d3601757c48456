//! The job that the release was killed in, and its inputs. `format_1_killed/record.rs` ran this very file.

use std::fs;
use std::io::Write;
use std::path::Path;

use futures::stream::{self, BoxStream, StreamExt};
use typed_table::Resumable;
use typed_table::prelude::*;

/// The number of the last tick.
pub const LAST: i64 = 12;

#[derive(Table, Clone)]
pub struct Tick {
    #[table(rowtime, delay = "1ms")]
    pub at: i64,
    pub n: i64,
}

/// Sums the ticks of each second into a part file of its own, and stops once it has read `$count`.
/// Gives the numbers of the ticks that it has read.
macro_rules! sum_ticks {
    ($ticks:expr, $base:expr, $checkpoints:expr, $count:expr) => {{
        let (handle, mut seen) = (std::sync::OnceLock::<typed_table::Handle>::new(), Vec::new());
        let job = sql!(
            "EXECUTE STATEMENT SET BEGIN
               INSERT INTO sums SELECT SUM(n) FROM TUMBLE(TABLE ticks, DESCRIPTOR(`at`), INTERVAL '1' SECOND) GROUP BY window_start, window_end;
               INSERT INTO seen SELECT n FROM ticks;
             END",
            ticks: Tick = $ticks,
            sums: (i64,) = FileSystem::new($base.join("out"))
                .format(typed_table::connector::Csv::new().header(false))
                .roll_at_size(1),
            seen: (i64,) = |(n,): (i64,)| {
                seen.push(n);
                if seen.len() == $count {
                    handle.wait().stop();
                }
            },
        );
        handle.get_or_init(|| job.handle());
        job.with_checkpoints($checkpoints).run_blocking().map(|_| seen)
    }};
}
pub(crate) use sum_ticks;

/// In the second file, only the earlier rows show that the point in `3.600` sets off thousands.
pub fn write_csv_files(directory: &Path) {
    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join("a.csv"), "at,n\n400,1\n800,2\n1200,3\n1600,4\n").unwrap();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(b"n;at\n5;2000,0\n6;2400\n7;2800\n8;3200\n9;3.600\n10;4.000\n").unwrap();
    fs::write(directory.join("b.csv.gz"), packed.finish().unwrap()).unwrap();
    fs::write(directory.join("c.csv"), "at,n\n4400,11\n4800,12\n").unwrap();
}

pub fn json(n: i64) -> String {
    format!(r#"{{"at": {}, "n": {n}}}"#, n * 400)
}

/// The second file is one array.
pub fn write_json_files(directory: &Path) {
    fs::create_dir_all(directory).unwrap();
    let lines: String = (1..=4).map(|n| json(n) + "\n").collect();
    fs::write(directory.join("a.json"), lines).unwrap();
    let items: Vec<_> = (5..=LAST).map(json).collect();
    fs::write(directory.join("b.json"), format!("[\n{}\n]\n", items.join(",\n"))).unwrap();
}

pub fn resumable() -> Resumable<i64, impl FnOnce(Option<i64>) -> BoxStream<'static, (i64, Tick)>> {
    Resumable::new(|last: Option<i64>| {
        stream::iter((last.unwrap_or(0) + 1..=LAST).map(|n| (n, Tick { at: n * 400, n }))).boxed()
    })
}

/// A query whose own inputs are `VALUES` and datagen.
pub fn inner_query() -> Query<impl PlanOf<Tick> + AppendOnly + Send> {
    sql!(
        "SELECT COALESCE(TO_TIMESTAMP_LTZ(n * step, 3), CURRENT_TIMESTAMP) AS `at`, n
         FROM (VALUES (400)) AS steps (step) CROSS JOIN numbers" => Tick,
        numbers(n): (i64,) = typed_table::connector::Datagen::new().sequence("n", 1..=LAST),
    )
}
