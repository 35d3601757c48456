use std::collections::BTreeMap;
use std::env;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::queries::{self, Release};

const HOUR: i64 = 3_600_000;
const EVENTS_IN_A_RELEASE: usize = 120;

/// The service, in a process that can be killed.
struct Process(Child, Lines<BufReader<ChildStdout>>);

impl Process {
    fn start(directory: &Path, release: usize) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "tests::service", "--ignored", "--nocapture", "--quiet"]);
        command.env("BILLING_DIRECTORY", directory).env("BILLING_RELEASE", release.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn say(&mut self, line: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn read_until(&mut self, last: &str) -> Vec<String> {
        let next = || Some(self.1.next().expect("the service has ended").unwrap());
        std::iter::from_fn(next).take_while(|line| !line.starts_with(last)).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
#[ignore = "the other test runs it as a process of its own"]
fn service() {
    let Ok(directory) = env::var("BILLING_DIRECTORY") else { return };
    let release = env::var("BILLING_RELEASE").unwrap().parse().unwrap();
    crate::serve(Path::new(&directory), release).unwrap();
}

#[test]
fn the_totals_are_exact_after_kills_and_two_upgrades() {
    let (directory, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (mut billed, mut hours) = (BTreeMap::new(), BTreeMap::new());
    let mut service = None;
    for number in 0..3 * EVENTS_IN_A_RELEASE {
        let release = 1 + number / EVENTS_IN_A_RELEASE;
        if number % EVENTS_IN_A_RELEASE == 0 && number > 0 {
            service = None;
            // The test of a new release can ask this before it is deployed.
            let checkpoints = Release::Second.checkpoints(directory.path()).check_only();
            let new = queries::wire(release.to_string().parse().unwrap()).1;
            match new.with_checkpoints(checkpoints).run_blocking() {
                Ok(_) => assert_eq!(release, 2),
                Err(refusal) => {
                    assert!(refusal.reason().contains("`COUNT(*)` is new"), "{refusal}")
                }
            }
        }
        let (customer, units) = (["acme", "bolt", "cove"][random.usize(..3)], random.i64(1..5));
        let at = number as i64 * HOUR / 40;
        let line = format!("e{number},{customer},{units},{at}");
        let start = || Process::start(directory.path(), release);
        if let Some(mut doomed) = service.take_if(|_| random.u8(..12) == 0) {
            Process::say(&mut doomed, &line);
            std::thread::sleep(Duration::from_micros(random.u64(..3000)));
        }
        for _ in 0..random.usize(1..3) {
            let own = service.get_or_insert_with(start);
            own.say(&line);
            own.read_until("ok");
        }
        *hours.entry((at / HOUR, customer)).or_insert(0) += units;
        if release == 1 || units > 1 {
            let (all_units, events) = billed.entry(customer).or_insert((0, 0));
            (*all_units, *events) = (*all_units + units, *events + i64::from(release == 3));
        }
    }

    // The last hour is still open.
    hours.retain(|(hour, _), _| *hour < 8);
    let mut expected = Vec::new();
    for (customer, (units, events)) in billed {
        expected.push(format!(
            "invoice ThirdInvoices {{ customer: {customer:?}, cents: {}, events: {events} }}",
            units * 8
        ));
        let own = hours.iter().filter(|((_, own), _)| *own == customer);
        expected.push(format!(
            "peak Peaks {{ customer: {customer:?}, units: {} }}",
            own.map(|(_, units)| units).max().unwrap()
        ));
    }
    let hour = |((hour, customer), units)| {
        format!(
            "hour Hourly {{ customer: {customer:?}, since: 1970-01-01T0{hour}:00, units: {units} }}"
        )
    };
    expected.extend(hours.into_iter().map(hour));
    drop(service);
    let mut service = Process::start(directory.path(), 3);
    service.say("report");
    let mut report = service.read_until("end");
    report
        .retain(|line| ["invoice ", "peak ", "hour "].iter().any(|title| line.starts_with(title)));
    report.sort();
    expected.sort();
    assert_eq!(report, expected);
}
