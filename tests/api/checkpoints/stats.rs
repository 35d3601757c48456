//! The figures of a running job.

use std::time::Duration;

use futures::channel::mpsc;
use typed_table::connector::Csv;
use typed_table::prelude::*;

use super::Scratch;
use crate::support::{Sale, file, run};

#[test]
fn each_operator_tells_its_rows_state_and_time() {
    #[derive(Table)]
    struct Click {
        #[table(rowtime, delay = "0s")]
        at: i64,
    }
    let csv = file("clicks.csv", "at\n1\n2\nx\n1500\n3\n1600\n");
    let query = sql!(
        "SELECT n, COUNT(*) FROM (
           SELECT COUNT(*) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '1' SECOND) GROUP BY window_start, window_end
         ) GROUP BY n",
        t: Click = FileSystem::new(&csv.path).format(Csv::new().ignore_parse_errors()),
    );
    let handle = query.handle();
    run(query).1.unwrap();
    let stats = handle.stats();
    let of = |name: &str| {
        stats.operators.iter().find(|operator| operator.name.starts_with(name)).unwrap()
    };
    let figures = ["Scan", "WindowAggregate", "GroupAggregate", "Result"].map(|name| {
        let own = of(name);
        (own.rows_in, own.rows_out, own.state_entries, own.late_rows, own.skipped_rows)
    });
    assert_eq!(figures, [(0, 5, 0, 0, 1), (5, 2, 0, 1, 0), (2, 3, 1, 0, 0), (3, 0, 0, 0, 0)]);
    assert_eq!((of("WindowAggregate").watermark, stats.progress()), (Some(i64::MAX), Some(1.0)));
    assert!(of("GroupAggregate").state_bytes > 0 && stats.checkpoint.is_none());
}

#[test]
fn another_thread_sees_a_quiet_jobs_checkpoints_and_stops_it() {
    let (scratch, (sender, receiver)) = (Scratch::new(), mpsc::unbounded());
    let query = sql!("SELECT name, COUNT(*) FROM t GROUP BY name", t: Sale = receiver);
    let query = query
        .with_checkpoints(scratch.checkpoints().interval(Duration::from_millis(10)))
        .assume_stored();
    let handle = query.handle();
    let job = std::thread::spawn(|| run(query));
    sender.unbounded_send(Sale { name: "Ann".into(), amount: 1 }).unwrap();
    while !(handle.stats().checkpoint.is_some()
        && handle.stats().operators.iter().any(|operator| operator.state_entries == 1))
    {
        assert!(!job.is_finished());
        std::thread::sleep(Duration::from_millis(10));
    }
    handle.stop();
    assert!(job.join().unwrap().1.unwrap().was_stopped());
    let last = handle.stats().checkpoint.unwrap();
    assert_eq!(last.bytes, std::fs::metadata(&scratch.saved()[0]).unwrap().len());
    assert!(last.pause <= last.duration && last.duration <= last.age());
}

#[cfg(feature = "metrics")]
#[test]
fn the_figures_reach_the_recorder_of_the_metrics_crate() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use metrics::{
        Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit,
    };

    /// Keeps the rows that the scan has given.
    struct Scanned(Arc<AtomicU64>);

    impl Recorder for Scanned {
        fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

        fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
            let is_wanted = key.name() == "typed_table_rows_out"
                && key.labels().any(|label| label.value() == "Scan(t)");
            if is_wanted { Counter::from_arc(self.0.clone()) } else { Counter::noop() }
        }

        fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
            Gauge::noop()
        }

        fn register_histogram(&self, _: &Key, _: &Metadata<'_>) -> Histogram {
            Histogram::noop()
        }
    }

    let (recorder, rows) =
        (Scanned(Arc::default()), crate::support::sales(&[("Ann", 1), ("Bo", 2)]));
    metrics::with_local_recorder(&recorder, || {
        run(sql!("SELECT name FROM t", t: Sale = rows)).1.unwrap()
    });
    assert_eq!(recorder.0.load(SeqCst), 2);
}
