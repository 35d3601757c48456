//! What has set a watermark, or would have.

use std::fmt;

use table_core::Timestamp;
use table_core::persist::{Persist, Shape};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mover {
    /// A row with this event time. Its number in its table counts from 1, and is 0 if it is unknown.
    Row {
        number: u64,
        time: i64,
    },
    /// The input itself.
    Sent {
        millis: i64,
    },
    /// A checkpoint that does not say more.
    Checkpoint,
    Reset,
    /// The clock, while the input was silent.
    Clock,
}

impl Mover {
    /// A negative number is unknown.
    #[inline(always)]
    pub fn row(number: i64, time: i64) -> Self {
        Self::Row { number: number.max(0).cast_unsigned(), time }
    }

    /// A worker sees only some of the rows, so its numbers mean nothing.
    pub fn unnumbered(self) -> Self {
        if let Self::Row { time, .. } = self { Self::Row { number: 0, time } } else { self }
    }

    /// As two numbers, which can be kept in atomics.
    #[inline(always)]
    pub(super) fn to_words(self) -> (i64, i64) {
        match self {
            Self::Row { number, time } => (number.cast_signed(), time),
            Self::Sent { millis } => (-1, millis),
            Self::Checkpoint => (-2, 0),
            Self::Reset => (-3, 0),
            Self::Clock => (-4, 0),
        }
    }

    pub(super) fn from_words((kind, time): (i64, i64)) -> Self {
        match kind {
            0.. => Self::row(kind, time),
            -1 => Self::Sent { millis: time },
            -2 => Self::Checkpoint,
            -3 => Self::Reset,
            _ => Self::Clock,
        }
    }

    /// `column` is the name of the event time.
    pub(super) fn describe(self, column: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Row { number: 0, time } => {
                write!(f, "the row whose `{column}` is {}", shown(time))
            }
            Self::Row { number, time } => {
                write!(f, "row {number}, whose `{column}` is {}", shown(time))
            }
            Self::Sent { millis } => write!(f, "the input's own watermark {}", shown(millis)),
            Self::Checkpoint => f.write_str("a row from before the checkpoint"),
            Self::Reset => f.write_str("a reset"),
            Self::Clock => f.write_str(
                "the clock, after the silence of 'table.exec.source.follow-clock-after'",
            ),
        })
    }
}

impl Persist for Mover {
    const SHAPE: Shape = <(i64, i64)>::SHAPE;

    fn store(&self, out: &mut Vec<u8>) {
        self.to_words().store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Persist::load(saved).map(Self::from_words)
    }
}

/// A time as SQL writes it, with an instant in UTC.
pub(crate) fn shown(millis: i64) -> impl fmt::Display {
    fmt::from_fn(move |f| match super::EVENT_TIMES.contains(&millis) {
        true => Timestamp::from_epoch_millis(millis).write_sql(3, f),
        false => write!(f, "{millis} ms after 1970"),
    })
}
