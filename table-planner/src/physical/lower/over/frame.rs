//! Which frames a stream can run.

use crate::diagnostic::{Diagnostic, Result};
use crate::logical::{Edge, Frame, Length, Node, Over, OverCall, Plan, Rank};
use crate::physical::operator::Preceding;
use crate::text::{Text, term, text};

impl Preceding {
    /// `None` unless the call's frame ends at the row.
    fn of(call: &OverCall) -> Option<Self> {
        match call {
            OverCall::Rank(Rank::RowNumber) => Some(Self::AllRows),
            OverCall::Rank(Rank::WithGaps | Rank::Dense) => Some(Self::WholeRange),
            OverCall::Shifted { ahead, .. } => {
                ahead.as_integer().is_none_or(|rows| rows <= 0).then_some(Self::WholeRange)
            }
            OverCall::Aggregate(_, frame) => match frame {
                Frame::Between(Edge::Unbounded, Edge::Peers) => Some(Self::WholeRange),
                Frame::Between(Edge::Unbounded, Edge::Rows(Length::Fixed(0))) => {
                    Some(Self::AllRows)
                }
                Frame::Between(Edge::Rows(start), Edge::Rows(Length::Fixed(0))) => {
                    Some(Self::Rows(start.times(-1)))
                }
                Frame::Distance { trailing_millis, .. } => {
                    trailing_millis.clone().map(Self::Millis)
                }
                Frame::Between(..) => None,
            },
            OverCall::Rank(_) | OverCall::Ntile(_) => None,
        }
    }

    pub(super) fn is_bounded(&self) -> bool {
        matches!(self, Self::Rows(_) | Self::Millis(_))
    }
}

/// The one frame of all calls, if Flink runs them on a stream.
pub(super) fn shared_frame(over: &Over) -> Result<Preceding> {
    let error = |message: Text| Diagnostic::new(over.span, message);
    let frames: Option<Vec<Preceding>> =
        over.calls.iter().map(|(_, call)| Preceding::of(call)).collect();
    Err(match (&over.calls[..], frames) {
        ([(_, OverCall::Rank(Rank::RowNumber))], _) if over.is_rank_bounded => {
            error("on a stream, a filter on `ROW_NUMBER()` needs an upper bound".into())
                .help("give it a last rank, as in `<= 10`")
        }
        ([(_, OverCall::Rank(rank))], _) if over.is_rank_bounded => {
            error(format!("a stream has no Top-N by `{}()`", rank.name()).into())
                .help("rank with `ROW_NUMBER()`, which breaks ties by arrival")
        }
        (calls, None) if calls.iter().any(|(_, call)| looks_ahead(call)) => {
            error(text!("on a stream, a function with {} cannot see the rows that follow", term::OVER))
        }
        _ if over.order.len() != 1 => {
            error(text!("on a stream, {} needs exactly one sort key, unless it makes a Top-N", term::OVER)).help(term::MAKE_A_TOP_N)
        }
        _ if over.order[0].descends() => {
            error(text!("on a stream, {} needs an ascending order, unless it makes a Top-N", term::OVER)).help(term::MAKE_A_TOP_N)
        }
        (_, None) => error("on a stream, a frame must reach from earlier rows or times to `CURRENT ROW`".into()),
        (_, Some(frames)) if frames.iter().any(|frame| *frame != frames[0]) || has_sibling(&over.input, over) => {
            error(text!("on a stream, all functions of one {} must have the same {}", term::SELECT, term::OVER))
                .note("`ROW_NUMBER` has the frame `ROWS UNBOUNDED PRECEDING`; `LAG` and a call without a frame have `RANGE UNBOUNDED PRECEDING`")
                .help("compute the others in a subquery")
        }
        (_, Some(frames)) => return Ok(frames[0].clone()),
    })
}

fn looks_ahead(call: &OverCall) -> bool {
    match call {
        OverCall::Aggregate(_, Frame::Between(_, end)) => match end {
            Edge::Unbounded => true,
            Edge::Peers => false,
            Edge::Rows(rows) => rows.is_positive(),
        },
        OverCall::Aggregate(_, Frame::Distance { end, .. }) => end.is_null_literal(),
        call => Preceding::of(call).is_none(),
    }
}

fn has_sibling(input: &Plan, over: &Over) -> bool {
    matches!(&*input.node, Node::Over(earlier) if earlier.select == over.select)
}
