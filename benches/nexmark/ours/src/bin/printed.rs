//! Prints the changes of a script: `printed QUERY [OPTIONS]`, beside `data/`.

const SCRIPTS: ours::Scripts = include!(concat!(env!("OUT_DIR"), "/printed.rs"));

fn main() -> typed_table::Result<()> {
    let args: Vec<String> = std::env::args().collect();
    ours::script(SCRIPTS, &args[1], &args[2..]).run_blocking().map(drop)
}
