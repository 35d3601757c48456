//! What checkpoints cost: `cargo bench --bench checkpoints [SECTION]`, on Linux. See
//! `docs/performance.md` for the method.
//!
//! It uses only the API of release 0.1, so a copy of this folder measures that release too.

mod pauses;
mod restore;
mod throughput;
mod totals;
mod writes;

const SECTIONS: [(&str, fn()); 4] = [
    ("throughput", throughput::measure),
    ("writes", writes::measure),
    ("pauses", pauses::measure),
    ("restore", restore::measure),
];

fn main() {
    if restore::run_if_child() {
        return;
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no section {unknown:?}: choose from {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, measure) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            measure();
        }
    }
}
