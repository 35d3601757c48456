//! Windows of time.

use std::fmt;

use table_core::{IntervalMillis, TypeKind};

use crate::diagnostic::Span;
use crate::expr::{Column, ColumnIds};

#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub kind: WindowKind,
    /// The column that puts a row in its window.
    pub time: Column,
    pub start: Column,
    pub end: Column,
    /// `window_time`: the window's last millisecond, which is a time attribute in its turn.
    pub last: Column,
    pub span: Span,
    pub time_span: Span,
}

/// All lengths are in milliseconds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WindowKind {
    Tumble { size: i64, offset: i64 },
}

impl Window {
    pub fn new(
        kind: WindowKind,
        time: Column,
        [span, time_span]: [Span; 2],
        ids: &mut ColumnIds,
    ) -> Self {
        let bound = TypeKind::Timestamp(3).not_null();
        let last = match time.data_type.kind {
            TypeKind::TimestampLtz(_) => TypeKind::TimestampLtz(3).not_null(),
            _ => bound.clone(),
        };
        Self {
            kind,
            time,
            start: ids.column("window_start", bound.clone()),
            end: ids.column("window_end", bound),
            last: ids.column("window_time", last),
            span,
            time_span,
        }
    }

    pub fn columns(&self) -> [&Column; 3] {
        [&self.start, &self.end, &self.last]
    }

    /// Whether its time is an instant, so that its bounds depend on the session's time zone.
    pub fn is_zoned(&self) -> bool {
        matches!(self.last.data_type.kind, TypeKind::TimestampLtz(_))
    }

    pub fn is_bounded_by(&self, keys: &[Column]) -> bool {
        [&self.start, &self.end].iter().all(|bound| keys.iter().any(|key| key.id == bound.id))
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WindowKind::Tumble { size, offset } = self.kind;
        write!(f, "TUMBLE({}, {}", self.time.id.name, IntervalMillis(size))?;
        if offset != 0 {
            write!(f, ", offset {}", IntervalMillis(offset))?;
        }
        f.write_str(")")
    }
}
