//! Bills usage: five queries on one durable input, in three releases that each resume from the one before.
//!
//! ```sh
//! printf 'e1,acme,5,0\ne1,acme,5,0\nreport\n' | cargo run --example usage_billing -- target/billing 1
//! printf 'e2,acme,3,3600000\nreport\n' | cargo run --example usage_billing -- target/billing 2
//! ```
//!
//! A line is an event's id, customer, units and time in milliseconds. It is answered with `ok` once a checkpoint
//! covers it. A sender that has got no answer sends it again, and it still counts once.

mod queries;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::ExitCode;
use std::{io, thread};

use futures::executor::block_on;
use queries::{Event, Release, Service};
use typed_table::connector::BoxError;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [directory, release] => release.parse().and_then(|own| serve(Path::new(directory), own)),
        _ => Err("usage: usage_billing CHECKPOINT_DIRECTORY RELEASE".into()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("usage_billing: {error}");
    ExitCode::FAILURE
}

/// Answers the lines of the standard input, and stops the job at their end.
fn serve(directory: &Path, release: Release) -> Result<(), BoxError> {
    let (service, program) = queries::wire(release);
    let program = program.with_checkpoints(release.checkpoints(directory));
    let (handle, job) = (program.handle(), thread::spawn(|| program.run_blocking()));
    let answered = answer_lines(&service);
    handle.stop();
    job.join().expect("the job does not panic")?;
    answered
}

fn answer_lines(service: &Service) -> Result<(), BoxError> {
    block_on(service.ready())?;
    for (number, line) in (1..).zip(io::stdin().lines()) {
        let line = line?;
        if line == "report" {
            service.report().iter().for_each(|row| println!("{row}"));
            println!("end");
            continue;
        }
        let event = parse(&line)
            .ok_or_else(|| format!("line {number} is not `id,customer,units,milliseconds`"))?;
        block_on(service.events.send(event))?;
        println!("ok {number}");
    }
    Ok(())
}

fn parse(line: &str) -> Option<Event> {
    let [id, customer, units, at] = line.split(',').collect::<Vec<_>>()[..] else { return None };
    let (units, at) = (units.parse().ok()?, at.parse().ok()?);
    Some(Event { id: id.to_owned(), customer: customer.to_owned(), units, at })
}
