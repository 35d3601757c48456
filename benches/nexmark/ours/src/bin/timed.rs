//! Times the scripts: `timed (REPEATS|once|explain) QUERY [OPTIONS]`, beside `data/`.

use common::{Run, report, timed};

const SCRIPTS: ours::Scripts = include!(concat!(env!("OUT_DIR"), "/timed.rs"));

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let script = || ours::script(SCRIPTS, &args[2], &args[3..]);
    let run = || drop(script().run_blocking().expect("the query runs"));
    match (&*args[1], args[1].parse()) {
        (_, Ok(repeats)) => report(&args[2], repeats, || Run { time: timed(run), rows: 0 }),
        ("once", _) => {
            report(&args[2], 1, || Run { time: timed(run), rows: 0 });
            println!("{}", peak_kilobytes());
        }
        _ => println!("{}", script().explain()),
    }
}

/// What the parent learns from `wait4` is never less than its own peak.
fn peak_kilobytes() -> String {
    let status = std::fs::read_to_string("/proc/self/status").expect("this is Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    line.expect("the status has the peak").replace("kB", "")
}
