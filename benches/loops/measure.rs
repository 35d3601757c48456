//! Times rival ways to do one job, and checks that they agree.

use std::time::{Duration, Instant};

const ROUNDS: usize = 15;

pub struct Bench {
    filter: Option<String>,
}

/// A way to do the job. It returns a digest of what it has emitted.
pub type Rival<'a> = (&'static str, &'a dyn Fn() -> Digest);

/// Sums up results in a way that does not depend on their order, and costs next to nothing.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Digest {
    rows: u64,
    sum: u64,
}

impl Digest {
    #[inline(always)]
    pub fn add(&mut self, text: &str, number: i64) {
        let text = std::hint::black_box(text);
        self.rows += 1;
        self.sum = self.sum.wrapping_add(text.len() as u64).wrapping_add(number as u64);
    }
}

impl Bench {
    pub fn new(filter: Option<String>) -> Self {
        Self { filter }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| name.contains(filter))
    }

    /// Prints each rival's best time for a row, and its ratio to the first rival's.
    pub fn compare(&mut self, name: &str, rows: usize, rivals: &[Rival<'_>]) {
        if !self.wants(name) {
            return;
        }
        let expected = rivals[0].1();
        assert!(expected.rows > 0, "{name} emits nothing");
        let mut best = vec![Duration::MAX; rivals.len()];
        for _ in 0..ROUNDS {
            for ((rival, run), best) in rivals.iter().zip(&mut best) {
                let start = Instant::now();
                let digest = run();
                *best = start.elapsed().min(*best);
                assert_eq!(digest, expected, "{name}: {rival} gives another result");
            }
        }
        println!("{name}");
        for ((rival, _), time) in rivals.iter().zip(&best) {
            let per_row = time.as_secs_f64() * 1e9 / rows as f64;
            println!("  {rival:<16}{per_row:8.1} ns/row {:6.2}x", time.div_duration_f64(best[0]));
        }
    }
}
