//! The program that made these fixtures. See the README. It is built against release 0.1 only.

#[path = "../killed/jobs.rs"]
mod jobs;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use jobs::{Tick, sum_ticks};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use typed_table::Checkpoints;
use typed_table::connector::{Json, Kafka, Offsets};
use typed_table::prelude::*;

/// The arguments are the source, how many ticks to read, and the rename before which to abort.
fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [count, fatal] = [1, 2].map(|at| arguments[at].parse::<usize>().unwrap());
    let (base, renames) = (PathBuf::from(format!("/tmp/{}", "x".repeat(195))), AtomicUsize::new(1));
    let checkpoints = Checkpoints::new(base.join("checkpoints"))
        .interval(Duration::MAX)
        .with_faults(move |action| {
            if action.starts_with("rename") && renames.fetch_add(1, SeqCst) == fatal {
                std::process::abort();
            }
            Ok(())
        });
    let files = FileSystem::new(base.join("in"));
    let outcome = match &*arguments[0] {
        "csv" => {
            jobs::write_csv_files(&base.join("in"));
            sum_ticks!(files, base, checkpoints, count)
        }
        "watched" => {
            jobs::write_json_files(&base.join("in"));
            let watched = files.format(Json::new()).watch(Duration::from_millis(10));
            sum_ticks!(watched, base, checkpoints, count)
        }
        "resumable" => sum_ticks!(jobs::resumable(), base, checkpoints, count),
        "query" => sum_ticks!(jobs::inner_query(), base, checkpoints, count),
        _ => {
            let cluster = rdkafka::mocking::MockCluster::new(1).unwrap();
            cluster.create_topic("t", 2, 1).unwrap();
            let (servers, mut config) = (cluster.bootstrap_servers(), rdkafka::ClientConfig::new());
            let producer: BaseProducer =
                config.set("bootstrap.servers", &servers).create().unwrap();
            for n in 1..=jobs::LAST {
                let record = BaseRecord::<(), _>::to("t").partition(n as i32 % 2);
                producer.send(record.payload(&jobs::json(n))).unwrap();
            }
            producer.flush(Duration::from_secs(30)).unwrap();
            sum_ticks!(Kafka::new(&servers, "t").stop_at(Offsets::Latest), base, checkpoints, count)
        }
    };
    println!("{:?}", outcome.unwrap());
}
