//! The exchanges between stages, and the results for the caller.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::TcpListener;
use std::time::Duration;

use typed_table::Cluster;
use typed_table::prelude::*;

use super::{PAIRS, SIDE, Wide, bounded, wide};
use crate::support::file;

/// Stands for a sequence of changes, in their order.
#[derive(Default)]
struct Digest {
    count: usize,
    hasher: DefaultHasher,
}

impl Digest {
    fn add(&mut self, item: impl Hash) {
        self.count += 1;
        item.hash(&mut self.hasher);
    }

    fn finish(&self) -> (usize, u64) {
        (self.count, self.hasher.finish())
    }
}

/// Runs the query on one worker and on two, and asserts that the changes are the same. Returns their number.
macro_rules! same_on_two_workers {
    ($query:expr, |$row:ident| $seen:expr) => {{
        let [one, two] = [1, 2].map(|workers| {
            let mut digest = Digest::default();
            let job = $query.with_parallelism(workers).for_each(|change| {
                let $row = &change.row;
                digest.add((change.kind as u8, $seen));
            });
            job.run_blocking().unwrap();
            digest.finish()
        });
        assert_eq!(one, two);
        one.0
    }};
}

#[test]
fn a_join_of_rows_from_rust_waits_for_a_slow_closure() {
    bounded(|| {
        let mut seen = 0;
        let count = same_on_two_workers!(
            sql!(
                "SELECT a.id AS a, b.id AS b, b.text FROM a JOIN b ON a.k = b.k",
                a: Wide = wide(SIDE),
                b: Wide = wide(SIDE),
            ),
            |row| {
                seen += 1;
                if seen % 10_000 == 0 {
                    std::thread::sleep(Duration::from_millis(50));
                }
                (row.a, row.b, row.text.len())
            }
        );
        assert_eq!(count, PAIRS);
    });
}

/// The only row of `c` has a key of its own until `a` and `b` have been read, and then meets all their pairs.
fn regrouped() -> Query<impl Plan<Row: std::fmt::Debug>> {
    let misses = (1..10 * SIDE).map(|k| (k,));
    sql!(
        "SELECT b.id, COUNT(*) AS pairs, MAX(b.text) > '' AS has_text
         FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k GROUP BY b.id",
        a: Wide = wide(SIDE),
        b: Wide = wide(SIDE),
        c(k): (i64,) = misses.chain([(0,)]),
    )
}

fn digest_of(query: Query<impl Plan<Row: std::fmt::Debug>>) -> (usize, u64) {
    let mut digest = Digest::default();
    for change in futures::executor::block_on_stream(query.changelog()) {
        digest.add(format!("{:?}", change.unwrap()));
    }
    digest.finish()
}

#[test]
fn one_row_of_a_join_feeds_a_group_on_another_key() {
    bounded(|| {
        let expected = digest_of(regrouped());
        assert_eq!(expected.0, 2 * PAIRS - SIDE as usize);
        assert_eq!(digest_of(regrouped().with_parallelism(2)), expected);
        assert_eq!(digest_of(regrouped().with_parallelism(3)), expected);
    });
}

#[test]
fn a_cluster_waits_across_its_connections() {
    bounded(|| {
        let first = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let addresses = [&*first, "127.0.0.1:0"];
        let process = |index| {
            digest_of(regrouped().with_parallelism(2).with_cluster(Cluster::new(addresses, index)))
        };
        std::thread::scope(|scope| {
            scope.spawn(|| process(1));
            assert_eq!(process(0), digest_of(regrouped()));
        });
    });
}

#[test]
fn workers_that_decode_a_file_multiply_its_rows() {
    bounded(|| {
        let mut text = "id\n".to_owned();
        (0..PAIRS / 10).for_each(|id| writeln!(text, "{id}").unwrap());
        let ids = file("ids.csv", text);
        let count = same_on_two_workers!(
            sql!(
                "SELECT id, n, REPEAT(CAST(n AS STRING), 2000) AS text
                 FROM ids CROSS JOIN UNNEST(ARRAY[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]) AS u(n)",
                ids(id): (i64,) = FileSystem::new(&ids.path),
            ),
            |row| (row.id, row.n, row.text.len())
        );
        assert_eq!(count, PAIRS);
    });
}

/// The caller runs the `UNNEST`, and cannot wait for the results that it has to deliver itself.
#[test]
fn one_row_that_the_caller_reads_is_multiplied_before_the_first_exchange() {
    bounded(|| {
        let row = |count: usize| ((0..count as i64).collect::<Vec<_>>(), "x".repeat(2000));
        let count = same_on_two_workers!(
            sql!(
                "SELECT n, text FROM t CROSS JOIN UNNEST(t.numbers) AS u(n)",
                t(numbers, text): (Vec<i64>, String) = [row(3), row(PAIRS), row(2)],
            ),
            |row| (row.n, row.text.len())
        );
        assert_eq!(count, PAIRS + 5);
    });
}

/// Each of the eight keys has its pairs on one of the workers, and all fire on the last watermark.
#[test]
fn a_window_join_fires_on_all_workers_at_once() {
    #[derive(Table)]
    struct Timed {
        #[table(rowtime, delay = "1s")]
        at: i64,
        k: i64,
        id: i64,
        blob: Vec<u8>,
    }

    bounded(|| {
        let side = || (0..8 * 110).map(|id| Timed { at: 0, k: id % 8, id, blob: vec![0; 2000] });
        let query = sql!(
            "SELECT a.id * b.id AS product, a.blob FROM TUMBLE(TABLE a, DESCRIPTOR(`at`), INTERVAL '1' HOUR) AS a
             JOIN TUMBLE(TABLE b, DESCRIPTOR(`at`), INTERVAL '1' HOUR) AS b USING (window_start, window_end, k)",
            a: Timed = side(),
            b: Timed = side(),
        );
        let mut sum = 0;
        query
            .with_parallelism(2)
            .for_each(|change| sum += change.row.product)
            .run_blocking()
            .unwrap();
        let of_key = |k| side().filter(|row| row.k == k).map(|row| row.id).sum::<i64>().pow(2);
        assert_eq!(sum, (0..8).map(of_key).sum::<i64>());
    });
}

#[test]
fn an_error_far_into_an_epoch_follows_the_results_of_the_rows_before() {
    bounded(|| {
        let [one, two] = [1, 2].map(|workers| {
            let query = sql!(
                "SELECT a.id AS a, b.id AS b, b.text, 1 / (a.id * b.id - 300 * 299) AS part FROM a JOIN b ON a.k = b.k",
                a: Wide = wide(SIDE),
                b: Wide = wide(SIDE),
            );
            let mut pairs = Vec::new();
            let job = query.with_parallelism(workers).for_each(|change| pairs.push((change.row.a, change.row.b)));
            let error = job.run_blocking().unwrap_err();
            (pairs, error.kind())
        });
        assert_eq!(one.1, two.1);
        // One worker also gives the failing row's first results.
        assert!(one.0.starts_with(&two.0) && one.0.len() - two.0.len() < SIDE as usize);
        assert!(two.0.len() > PAIRS / 2);
    });
}
