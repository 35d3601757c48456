//! The benchmark of the connectors for databases. `benches/databases/run` starts its servers, and then it.

mod delay;
mod log;
#[allow(dead_code)]
#[path = "../../../tests/databases/suite/server.rs"]
mod server;
mod sink;

use server::Kind;

const SECTIONS: [(&str, fn()); 3] =
    [("log", log::measure), ("sink", sink::measure), ("delay", delay::measure)];

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if log::run_if_child(&words) {
        return;
    }
    for (name, measure) in SECTIONS {
        if words.is_empty() || words.iter().any(|word| word == name) {
            measure();
        }
    }
}

/// PostgreSQL, and MySQL if it runs.
fn kinds() -> impl Iterator<Item = Kind> {
    let runs = |kind: &Kind| server::directory().join(kind.name() + ".port").exists();
    [Kind::Postgres, Kind::MySql].into_iter().filter(runs)
}

fn median<T: PartialOrd + Copy>(mut values: Vec<T>) -> T {
    values.sort_by(|left, right| left.partial_cmp(right).unwrap());
    values[values.len() / 2]
}
