//! `run-case AREA/NAME` runs one script, from the folder that holds `data/`.

use std::process::ExitCode;

use typed_table::Program;

type Case = (&'static str, fn() -> Program);

const CASES: &[Case] = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

fn main() -> ExitCode {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    let Some((_, program)) = CASES.iter().find(|(name, _)| *name == wanted) else {
        eprintln!("there is no case `{wanted}`");
        return ExitCode::from(2);
    };
    match program().run_blocking() {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
