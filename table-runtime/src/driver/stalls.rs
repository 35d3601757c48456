//! Names the input that holds the watermark back while the rows of others pile up.

use super::InputStatus;
use crate::flow::Watermark;
use crate::summary::warn;

/// An input is named once others have piled up this many rows, or any rows for this long.
const ROWS_LIMIT: u64 = 100_000;
const MILLIS_LIMIT: i64 = 10_000;

pub(super) struct Stalls(Vec<Progress>);

#[derive(Default, Clone)]
struct Progress {
    rows: u64,
    stall: Option<Stall>,
}

/// A time in which an input has waited with the lowest watermark, and that has not moved.
#[derive(Clone, Copy)]
struct Stall {
    watermark: Watermark,
    rows_of_others: u64,
    /// When the first of their rows was seen to pile up.
    since: Option<i64>,
    is_reported: bool,
}

impl Stalls {
    pub fn new(inputs: usize) -> Self {
        Self(vec![Progress::default(); inputs])
    }

    pub fn count(&mut self, input: usize, rows: u32) {
        self.0[input].rows += u64::from(rows);
    }

    /// `input` has nothing to give.
    pub fn check(&mut self, input: usize, status: impl Fn(usize) -> InputStatus, now: i64) {
        let InputStatus { table, watermark: Some(watermark), is_idle: false, .. } = status(input)
        else {
            return;
        };
        let others =
            (0..self.0.len()).filter(|&other| other != input).map(|other| (other, status(other)));
        let others: Vec<_> = others.filter(|(_, other)| other.watermark.is_some()).collect();
        let rows = others.iter().map(|(other, _)| self.0[*other].rows).sum();
        let is_lowest =
            others.iter().all(|(_, other)| other.is_idle || other.watermark >= Some(watermark));
        let own = &mut self.0[input].stall;
        own.take_if(|stall| stall.watermark != watermark || !is_lowest);
        let stall = own.get_or_insert(Stall {
            watermark,
            rows_of_others: rows,
            since: None,
            is_reported: false,
        });
        let piled = rows - stall.rows_of_others;
        if piled == 0
            || stall.is_reported
            || others.iter().all(|(_, other)| other.watermark <= Some(watermark))
        {
            return;
        }
        if piled >= ROWS_LIMIT || now - *stall.since.get_or_insert(now) >= MILLIS_LIMIT {
            stall.is_reported = true;
            warn(format_args!(
                "the input `{table}` holds the watermark back, and {piled} rows of other inputs wait for it; \
                 to let them go on when it is quiet, write `SET 'table.exec.source.idle-timeout' = '10 s'`"
            ));
        }
    }
}
