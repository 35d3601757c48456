//! How long an operator keeps its state, and whether that state is bounded.

use table_core::IntervalMillis;

use super::lower::Lowering;
use super::traits::Traits;
use crate::diagnostic::{Diagnostic, Span};
use crate::rust::{RustType, Setup};

/// What becomes of an operator's state as a job goes on.
#[derive(Debug, Clone, Copy)]
pub(super) enum Growth {
    /// It has none, or a limited amount, or the watermark clears it.
    Bounded,
    /// After this many milliseconds.
    Expires(i64),
    /// `holds` continues "this keeps": "every group".
    Unbounded { span: Span, holds: &'static str },
}

/// The runtime's `Expiry` for some state.
pub(super) struct Retention {
    pub rust_type: RustType,
    pub setup: Setup,
    pub growth: Growth,
}

/// The runtime's `Emitted`.
pub(super) struct Memory {
    pub setup: Setup,
    pub growth: Growth,
}

pub(super) const MEMORY: &str = "state::Emitted::new";
pub(super) const NO_MEMORY: &str = "state::Emitted::unneeded";
pub(super) const ADOPTING: &str = "state::TimeToLive::adopting";

impl Growth {
    /// That of an operator with both states.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Expires(first), Self::Expires(second)) => Self::Expires(first.max(second)),
            (Self::Bounded, _) | (Self::Expires(_), Self::Unbounded { .. }) => other,
            _ => self,
        }
    }

    /// What `.explain()` shows after the operator.
    pub fn note(self) -> String {
        match self {
            Self::Bounded => String::new(),
            Self::Expires(millis) => format!(" [state expires after {}]", IntervalMillis(millis)),
            Self::Unbounded { holds, .. } => format!(" [unbounded state: {holds}]"),
        }
    }

    /// The error for `'table.exec.state.unbounded' = 'ERROR'`.
    pub fn objection(self) -> Option<Diagnostic> {
        let Self::Unbounded { span, holds } = self else { return None };
        let error = Diagnostic::new(span, "the state of this query grows without bound")
            .label(format!("this keeps {holds}"));
        Some(
            error
                .note("'table.exec.state.unbounded' is 'ERROR'")
                .help("use a window, or let state expire: `SET 'table.exec.state.ttl' = '1 h'`"),
        )
    }
}

impl Lowering<'_> {
    /// As [`Lowering::retention`], for an operator whose hint has no share in its meaning, because
    /// format 1 holds its state without stamps.
    pub(super) fn adopting_retention(
        &self,
        input: &Traits,
        hinted: Option<i64>,
        span: Span,
        holds: &'static str,
    ) -> Retention {
        let mut retention = self.retention(input, hinted, span, holds);
        if let (Setup::Call(path, _), None) = (&mut retention.setup, self.settings.state_ttl) {
            *path = ADOPTING;
        }
        retention
    }

    /// For an operator that could answer differently when a row of `input` is retracted. `what` names it.
    pub(super) fn emitted(
        &self,
        input: &Traits,
        hinted: Option<i64>,
        what: &str,
        span: Span,
    ) -> Memory {
        if !input.is_updating() {
            return Memory { setup: Setup::Call(NO_MEMORY, Vec::new()), growth: Growth::Bounded };
        }
        let holds = "what each row has given, to retract the same";
        let Retention { setup, growth, .. } = self.retention(input, hinted, span, holds);
        let limit = match growth {
            Growth::Expires(_) => Setup::Call("Some", vec![setup]),
            _ => Setup::Path("None"),
        };
        Memory { setup: Setup::Call(MEMORY, vec![self.place(what, span), limit]), growth }
    }

    /// For state that grows with the rows of `input`. `hinted` overrides the setting, and as in a
    /// `STATE_TTL` hint, 0 keeps the state for ever.
    pub(super) fn retention(
        &self,
        input: &Traits,
        hinted: Option<i64>,
        span: Span,
        holds: &'static str,
    ) -> Retention {
        match self.settings.time_to_live(hinted) {
            Some(millis) => Retention {
                rust_type: RustType::plain("state::TimeToLive"),
                setup: Setup::Call(
                    "state::TimeToLive::new",
                    vec![Setup::Integer(millis), Setup::Now],
                ),
                growth: Growth::Expires(millis),
            },
            None => Retention {
                rust_type: RustType::plain("state::Forever"),
                setup: Setup::Path("state::Forever"),
                growth: if input.is_bounded || self.settings.is_batch() {
                    Growth::Bounded
                } else {
                    Growth::Unbounded { span, holds }
                },
            },
        }
    }
}
