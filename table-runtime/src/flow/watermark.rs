//! How far event time has got.

use table_core::persist::{Persist, Shape};

/// A promise about the event times of all later rows, in milliseconds since 1970.
///
/// Usually it is that they come after the watermark. An input with no delay cannot promise that,
/// since its next row may be as new as its last. Its watermark *admits ties*: rows may still have
/// its very time.
///
/// It counts half milliseconds, with those that admit ties at the odd numbers. So one comparison
/// orders any two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watermark(i64);

impl Watermark {
    /// Before the first row.
    pub const START: Self = Self(i64::MIN);
    /// After the last row. Every input sends it when it ends, with or without an event time.
    pub const END: Self = Self(i64::MAX);

    /// Every later row is after this time. However large that is, the input has not ended.
    #[inline(always)]
    pub fn through(millis: i64) -> Self {
        Self(millis.saturating_mul(2) & !1)
    }

    /// Every later row is at this time or after it. The time is in the years of an event time.
    #[inline(always)]
    pub(crate) fn admitting_ties_at(millis: i64) -> Self {
        Self(millis * 2 - 1)
    }

    /// Whether it is at least the watermark [`through`](Self::through) this time.
    #[inline(always)]
    pub(crate) fn covers(self, millis: i64) -> bool {
        millis <= self.0 >> 1
    }

    #[inline(always)]
    pub(crate) fn admits_ties(self) -> bool {
        self.0 & 1 == 1 && self != Self::END
    }

    /// Its time as users see it. No later row is before it.
    #[inline(always)]
    pub fn millis(self) -> i64 {
        self.complete_until() + i64::from(self.admits_ties())
    }

    /// The last millisecond for which no more rows are expected.
    #[inline(always)]
    pub(crate) fn complete_until(self) -> i64 {
        if self == Self::START || self == Self::END { self.0 } else { self.0 >> 1 }
    }

    /// The same watermark from an input that has not ended, and so cannot say that it has.
    pub(crate) fn before_end(self) -> Self {
        self.min(Self(i64::MAX - 1))
    }

    /// Lowers it to this time, unless its input has ended.
    pub fn reset_to(&mut self, millis: i64) {
        if *self != Self::END {
            *self = Self::through(millis).min(*self);
        }
    }

    /// For a channel that carries plain numbers.
    #[inline(always)]
    pub(crate) fn to_bits(self) -> i64 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: i64) -> Self {
        Self(bits)
    }
}

/// A watermark is stored as its milliseconds. One that admits ties is moved by this
/// much, which is some 146 million years, to where no event time lies.
const TIES_SHIFT: i64 = i64::MIN / 2;

/// No event time is as far from 1970 as this.
const EVENT_TIMES_REACH: u64 = 1 << 50;

impl Persist for Watermark {
    const SHAPE: Shape = Shape::Integer("watermark");

    fn store(&self, out: &mut Vec<u8>) {
        (self.millis() + if self.admits_ties() { TIES_SHIFT } else { 0 }).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Some(match i64::load(saved)? {
            i64::MAX => Self::END,
            shifted if shifted.abs_diff(TIES_SHIFT) < EVENT_TIMES_REACH => {
                Self::admitting_ties_at(shifted - TIES_SHIFT)
            }
            millis => Self::through(millis),
        })
    }
}
