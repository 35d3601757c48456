//! Windows of a number of against slices of each key's rows.

use typed_table::LossKind;
use typed_table::prelude::*;

use super::ticks::{Tick, bits, punctual};
use crate::trials::{for_trials, stopping, tried};

macro_rules! check {
    ($size:literal, $slide:literal, $($window:tt)*) => {
        for_trials(|random| {
            let input = punctual(random);
            let (sums, losses) = tried(|| table!(
                ticks.window($($window)*.on(proctime).alias(w)).group_by(w, k).select(k, b.sum()),
                #[table(proctime)] ticks: Tick = stopping(&input),
            ));
            let sums = sums.iter().map(Change::to_string).collect();
            let unfinished = losses.losses().iter().filter(|loss| loss.kind() == LossKind::Unfinished);
            assert_eq!((sums, unfinished.map(|loss| loss.rows()).sum()), naive(&input, $size, $slide));
        })
    };
}

/// The results in the order of their last rows, and how many rows are only in windows that are not full.
fn naive(input: &[Tick], size: usize, slide: usize) -> (Vec<String>, u64) {
    let (mut sums, mut left_over) = (Vec::new(), 0);
    for k in 0..3 {
        let rows: Vec<Tick> = input.iter().filter(|row| row.k == k).copied().collect();
        let full: Vec<i64> = rows.windows(size).step_by(slide).map(bits).collect();
        let is_left = |(at, row): &(usize, &Tick)| {
            at % slide < size && full.iter().all(|sum| sum & row.b == 0)
        };
        left_over += rows.iter().enumerate().filter(is_left).count() as u64;
        sums.extend(full.into_iter().map(|sum| (sum, k)));
    }
    // A later row has a higher bit.
    sums.sort_unstable();
    (sums.into_iter().map(|(sum, k)| format!("+I[{k}, {sum}]")).collect(), left_over)
}

#[test]
fn tumbling() {
    check!(1, 1, Tumble.over(1.row()));
    check!(3, 3, Tumble.over(3.rows()));
}

#[test]
fn sliding() {
    check!(4, 1, Slide.over(4.rows()).every(1.row()));
    check!(5, 2, Slide.over(5.rows()).every(2.rows()));
    check!(2, 5, Slide.over(2.rows()).every(5.rows()));
}
