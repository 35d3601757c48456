//! A service that answers its senders is killed, while its sinks hold rows in memory.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use futures::executor::block_on;
use futures::{StreamExt, join, stream};
use typed_table::connector::{AsyncSink, BoxError, TwoPhaseSink};
use typed_table::prelude::*;
use typed_table::{Checkpoints, DurableSender, durable_channel};

use super::{Scratch, committed};

/// Holds the first number that the child sends.
const IS_CHILD: &str = "TYPED_TABLE_TEST_SERVICE";

/// Makes the rows a file. It has its name only once it is whole.
async fn store(rows: &mut Vec<(i64,)>, path: &str) -> Result<(), BoxError> {
    // A slow store leaves a kill time to find rows that are not yet in it.
    let (done, slept) = futures::channel::oneshot::channel();
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_millis(3));
        done.send(())
    });
    slept.await?;
    let (hidden, text) = (path.replace('/', "/."), rows.drain(..).map(|(n,)| format!("{n}\n")));
    File::create(&hidden)?.write_all(text.collect::<String>().as_bytes())?;
    Ok(fs::rename(hidden, path)?)
}

#[derive(Default)]
struct Buffering(Vec<(i64,)>);

impl AsyncSink for Buffering {
    type Item = (i64,);

    async fn write(&mut self, batch: Vec<(i64,)>) -> Result<(), BoxError> {
        self.0.extend(batch);
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), BoxError> {
        let path = format!("buffered/{}", self.0[0].0);
        store(&mut self.0, &path).await
    }
}

#[derive(Default)]
struct Transactional(Vec<(i64,)>);

impl TwoPhaseSink for Transactional {
    type Item = (i64,);
    type Prepared = String;

    async fn write(&mut self, batch: Vec<(i64,)>) -> Result<(), BoxError> {
        self.0.extend(batch);
        Ok(())
    }

    async fn prepare(&mut self, name: &str) -> Result<String, BoxError> {
        store(&mut self.0, &format!("prepared/{name}")).await.map(|()| name.to_owned())
    }

    async fn commit(&mut self, name: String) -> Result<(), BoxError> {
        if !fs::exists(format!("committed/{name}"))? {
            fs::rename(format!("prepared/{name}"), format!("committed/{name}"))?;
        }
        Ok(())
    }

    async fn abort(&mut self, _job: &str) -> Result<(), BoxError> {
        Ok(fs::read_dir("prepared")?.try_for_each(|entry| fs::remove_file(entry?.path()))?)
    }
}

/// Sends numbers, some at a time, and prints each once it is acknowledged.
async fn serve(sender: DurableSender<(i64,)>, first: i64) {
    let send = async |n| {
        sender.send((n,)).await.unwrap();
        println!("acknowledged {n}");
    };
    stream::iter(first..).for_each_concurrent(20, send).await;
}

fn checkpoints() -> Checkpoints {
    Checkpoints::new("checkpoints").interval(Duration::from_millis(2))
}

/// Runs `test` in a child, and kills that 50 times. Each of the `stores` must have all that was acknowledged.
fn kill_often(test: &str, stores: &[&str]) -> Scratch {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(16));
    for directory in ["buffered", "prepared", "committed"] {
        fs::create_dir(scratch.path(directory)).unwrap();
    }
    let mut acknowledged = BTreeSet::new();
    for kill in 0..50 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", &format!("checkpoints::sink_kills::{test}"), "--nocapture"])
            .env(IS_CHILD, (kill * 1_000_000).to_string())
            .current_dir(scratch.path(""))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut numbers =
            lines.filter_map(|line| Some(line.split_once("acknowledged ")?.1.to_owned()));
        acknowledged.insert(numbers.next().expect("the job has failed"));
        std::thread::sleep(Duration::from_micros(random.u64(..25_000)));
        child.kill().unwrap();
        assert!(cfg!(windows) || child.wait().unwrap().code().is_none(), "the job has failed");
        acknowledged.extend(numbers);
        for store in stores {
            let stored = BTreeSet::from_iter(committed(&scratch.path(store)));
            let lost: Vec<_> = acknowledged.difference(&stored).collect();
            assert!(lost.is_empty(), "after {kill} kills, `{store}` lacks {lost:?}");
        }
    }
    scratch
}

#[test]
fn async_sinks_lose_no_acknowledged_row() {
    if let Ok(first) = std::env::var(IS_CHILD) {
        let (sender, numbers) = durable_channel();
        let program = sql!(
            "EXECUTE STATEMENT SET BEGIN
               INSERT INTO buffered SELECT n FROM t;
               INSERT INTO transactional SELECT n FROM t;
             END",
            t(n): (i64,) = numbers,
            buffered: (i64,) = Buffering::default(),
            transactional: (i64,) = Transactional::default(),
        );
        std::thread::spawn(move || block_on(serve(sender, first.parse().unwrap())));
        program.with_checkpoints(checkpoints()).run_blocking().unwrap();
    }
    let scratch = kill_often("async_sinks_lose_no_acknowledged_row", &["buffered", "committed"]);
    let rows = committed(&scratch.path("committed"));
    assert!(rows.is_sorted_by(|first, second| first < second), "a row is there twice");
}

#[test]
fn a_stream_in_chunks_loses_no_acknowledged_row() {
    if let Ok(first) = std::env::var(IS_CHILD) {
        let (sender, numbers) = durable_channel();
        let query = sql!("SELECT n FROM t" => (i64,), t(n): (i64,) = numbers);
        let (rows, job) = query.with_checkpoints(checkpoints()).rows().acknowledged();
        let consumer = rows.ready_chunks(7).for_each_concurrent(2, async |chunk| {
            let (mut rows, acks): (Vec<_>, Vec<_>) = chunk.into_iter().unzip();
            let path = format!("buffered/{}", rows[0].0);
            store(&mut rows, &path).await.unwrap();
            acks.into_iter().for_each(|ack| ack.acknowledge());
        });
        block_on(async { join!(job, consumer, serve(sender, first.parse().unwrap())) }).0.unwrap();
    }
    kill_often("a_stream_in_chunks_loses_no_acknowledged_row", &["buffered"]);
}
