//! What each of the runtime's operators needs of the worker that it runs on.

use table_core::TypeKind;

use crate::expr::{Expr, Form};
use crate::physical::{Component, Job, Node, NodeKind};
use crate::rust::{RustType, Setup};

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// It takes each row by itself.
    Nothing,
    /// All rows of an input, in their order.
    Reader,
    /// It makes the watermarks of an input.
    Source,
    /// Every watermark, and any of the rows.
    Watermarks,
    /// All rows of a key, which is so many times the first part of the tuple that it takes.
    Key(usize),
    AllRows,
    /// It writes, and so runs with the caller.
    Caller,
}

impl Node {
    fn component(&self) -> Option<&Component> {
        let (NodeKind::Operator(component) | NodeKind::Sink(component)) = &self.kind else {
            return None;
        };
        Some(component)
    }

    /// The last segment of its type's path, and that type's arguments.
    pub(in crate::physical) fn operator(&self) -> (&'static str, &[RustType]) {
        self.component().map_or(("", &[]), |component| name(&component.rust_type))
    }

    pub(super) fn need(&self) -> Need {
        match self.operator().0 {
            _ if self.memory.is_some() => Need::Key(0),
            "PairUpdates" => Need::Reader,
            "" | "AssignWindows" | "BlackholeSink" | "DropNulls" | "Expand" | "FlatMap"
            | "LateTap" | "LeftFlatMap" => Need::Nothing,
            "Watermarks" => Need::Source,
            "CurrentWatermark" | "Union" => Need::Watermarks,
            _ if self.next.is_none() => Need::Caller,
            "BatchSetOperation" | "SetOperation" => Need::Key(0),
            "CheckRetractions" => Need::Key(1),
            "ApplyUpserts" | "AssignSessions" | "BatchAggregate" | "BatchTopN" | "CompleteRows"
            | "CountAggregate" | "FirstN" | "GroupAggregate" | "HopAggregate" | "Join"
            | "KeepLast" | "Normalize" | "OverTime" | "OverValues" | "ResolveConflicts"
            | "SemiJoin" | "SessionAggregate" | "SlicedAggregate" | "Sort" | "TopN"
            | "TumbleAggregate" => Need::Key(1),
            "AppendJoin" | "IntervalJoin" | "KeepFirst" | "NotInJoin" | "TemporalJoin"
            | "WindowJoin" | "WindowTopN" => Need::Key(2),
            _ => Need::AllRows,
        }
    }

    /// Whether one signal can make it emit the rows of many keys, in an order that only one worker has.
    pub(super) fn emits_across_keys(&self, job: &Job) -> bool {
        match self.operator().0 {
            "Join" | "NotInJoin" | "SemiJoin" => job.is_batch,
            _ if self.memory.is_some() => false,
            "AppendJoin" | "ApplyUpserts" | "CheckRetractions" | "CompleteRows"
            | "CountAggregate" | "FirstN" | "GroupAggregate" | "KeepLast" | "Normalize"
            | "OverValues" | "ResolveConflicts" | "SetOperation" | "TopN" => false,
            _ => matches!(self.need(), Need::Key(_)),
        }
    }

    /// Whether the table that it leaves can depend on the order of its input.
    pub(super) fn heeds_order(&self) -> bool {
        match self.operator() {
            (
                "BatchAggregate" | "GroupAggregate" | "HopAggregate" | "SessionAggregate"
                | "SlicedAggregate" | "TumbleAggregate",
                generics,
            ) => !commutes(&generics[1], &["Distinct", "SharedDistinct", "Tallied"]),
            _ if self.overwrites => true,
            _ if self.memory.is_some() => false,
            ("Sort", generics) => generics.last() != Some(&RustType::Tuple(Vec::new())),
            (
                "AppendJoin" | "AssignSessions" | "BatchSetOperation" | "CheckRetractions"
                | "GrandTotals" | "IntervalJoin" | "Join" | "NotInJoin" | "SemiJoin"
                | "SetOperation" | "SortByTime" | "WindowJoin",
                _,
            ) => false,
            _ => matches!(self.need(), Need::Key(_) | Need::AllRows) && !self.has_no_ties,
        }
    }

    /// If it can take the sums of many rows in their place: the length and the offset of the periods
    /// whose rows may be summed.
    pub(super) fn combinable_periods(&self) -> Option<[i64; 2]> {
        let (operator, generics) = self.operator();
        let periods = match (operator, &self.component()?.arguments[..]) {
            ("BatchAggregate", _) => [1, 0],
            (_, [_, progress, ..]) if *progress != by_utc() => return None,
            ("TumbleAggregate", [.., Setup::Integer(size), Setup::Integer(offset)]) => {
                [*size, *offset]
            }
            ("HopAggregate", [_, _, Setup::Call(_, lengths), _]) => match lengths[..] {
                [Setup::Integer(slide), _, Setup::Integer(offset)] => [slide, offset],
                _ => return None,
            },
            _ => return None,
        };
        commutes(&generics[1], &[]).then_some(periods)
    }

    /// Whether it aggregates windows of event time that are cut in UTC, where no clock is put back.
    pub(super) fn closes_windows(&self) -> bool {
        matches!(self.operator().0, "HopAggregate" | "TumbleAggregate")
            && self.component().is_some_and(|own| own.arguments.get(1) == Some(&by_utc()))
    }

    /// Whether it is a stateless step that runs the user's code, which may be slow.
    pub(super) fn calls_user(&self) -> bool {
        let is_call = |value: &Expr| {
            value.as_call().is_some_and(|call| matches!(call.kernel.form, Form::Bound(_)))
        };
        matches!(&self.kind, NodeKind::Calc(calc) if calc.exprs().any(|value| value.contains(&is_call)))
    }
}

fn by_utc() -> Setup {
    Setup::Call("time::Progress::of_event_time", vec![Setup::zone("UTC")])
}

pub fn name(rust_type: &RustType) -> (&'static str, &[RustType]) {
    let RustType::Named(path, generics) = rust_type else { return ("", &[]) };
    (path.rsplit("::").next().unwrap_or(path), generics)
}

/// Whether these accumulators give the same for their rows in any order. A sum of floats does not.
fn commutes(accumulators: &RustType, further: &[&str]) -> bool {
    const COMMUTING: [&str; 8] =
        ["Sum", "Average", "Count", "DecimalAverage", "Greatest", "Least", "Running", "SkipNulls"];
    let all = |types: &[RustType]| types.iter().all(|part| commutes(part, further));
    match (accumulators, name(accumulators)) {
        (RustType::Tuple(parts), _) => all(parts),
        (RustType::Value(value), _) => !matches!(value.kind, TypeKind::Float | TypeKind::Double),
        (RustType::Number(_) | RustType::Site(_), _) | (_, ("CountValues" | "bool" | "i64", _)) => {
            true
        }
        (_, (name, generics)) => {
            (COMMUTING.contains(&name) || further.contains(&name)) && all(generics)
        }
    }
}
