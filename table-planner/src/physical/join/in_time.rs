//! Window joins and interval joins, and what they share with temporal ones.

use super::distance::Distance;
use super::{Pairing, describe, keep_one_wildcard};
use crate::diagnostic::Result;
use crate::expr::{Column, Expr};
use crate::logical::{Join, JoinCondition, JoinKind, Window};
use crate::physical::lower::{Lowering, Stage};
use crate::physical::retention::Growth;
use crate::physical::stream::{Stream, widened_column};
use crate::physical::traits::{Axis, Traits};
use crate::physical::window::{close_together, last_millisecond};
use crate::physical::{Component, Tree};
use crate::rust::{RustType, Setup};

/// An operator that takes each row with a time.
pub(super) struct JoinInTime {
    pub path: &'static str,
    /// In `.explain()`.
    pub name: &'static str,
    pub arguments: Vec<Setup>,
    /// The runtime's `Expiry`, if the operator takes one.
    pub expiry: Option<(RustType, Setup)>,
    /// The runtime's `Emitted`, if the operator takes one.
    pub partners: Option<Setup>,
    pub growth: Growth,
    pub times: [Expr; 2],
    pub traits: Traits,
}

/// A window of each side, if the condition equates their starts and their ends.
pub(super) fn shared_windows(
    join: &Join,
    [left, right]: [&Traits; 2],
) -> Option<[(Window, Axis); 2]> {
    let keys = join.split_condition().keys;
    let equates = |a: &Column, b: &Column| {
        keys.iter()
            .any(|key| key.values.each_ref().map(widened_column) == [Some(&a.id), Some(&b.id)])
    };
    let mut pairs = left.windows.iter().flat_map(|a| right.windows.iter().map(move |b| [a, b]));
    let pair = pairs.find(|[a, b]| {
        close_together(a, b) && equates(&a.0.start, &b.0.start) && equates(&a.0.end, &b.0.end)
    });
    pair.map(|pair| pair.map(Clone::clone))
}

/// With no key whose NULL matches everything.
pub(super) fn plain_condition(join: &Join) -> JoinCondition {
    let mut condition = join.split_condition();
    keep_one_wildcard(&mut condition, JoinKind::Inner);
    condition
}

impl Lowering<'_> {
    pub(super) fn window_join(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        windows: [(Window, Axis); 2],
        columns: &[Column],
    ) -> Result<Stream> {
        let condition = plain_condition(join);
        let mut traits =
            self.traits_of_final_join("a window join", join, &condition, &streams, columns)?;
        let is_whole =
            [!join.kind.pads()[0], !join.kind.pads()[1] && join.kind.has_right_columns()];
        traits.windows = windows
            .iter()
            .zip(is_whole)
            .filter(|(_, is_whole)| *is_whole)
            .map(|(window, _)| window.clone())
            .collect();
        let mut arguments =
            self.window_arguments("the window join", join.span, (&windows[0].0, windows[0].1));
        arguments.push(match join.kind {
            JoinKind::Semi => Setup::Path("operator::window::Keeps::MatchedLeft"),
            JoinKind::Anti => Setup::Path("operator::window::Keeps::UnmatchedLeft"),
            kind => Setup::Call(
                "operator::window::Keeps::Pairs",
                kind.pads().into_iter().rev().map(Setup::Boolean).collect(),
            ),
        });
        let times = windows.map(|(window, _)| last_millisecond(&window));
        let operator = JoinInTime {
            path: "operator::window::WindowJoin",
            name: "WindowJoin",
            arguments,
            expiry: None,
            partners: None,
            growth: Growth::Bounded,
            times,
            traits,
        };
        self.join_in_time(join, streams, condition, operator, columns)
    }

    pub(super) fn interval_join(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        distance: Distance,
        columns: &[Column],
    ) -> Result<Stream> {
        let Distance { axis, times, reach, parts } = distance;
        let mut condition = plain_condition(join);
        // An event time can have more digits than the operator's milliseconds, so it is also compared.
        if axis == Axis::Processing {
            condition.keys.retain(|key| !parts.contains(&key.written));
            condition.residual.retain(|part| !parts.contains(part));
        }
        let mut traits =
            self.traits_of_final_join("an interval join", join, &condition, &streams, columns)?;
        // The watermark is held back only for the two times that the condition bounds.
        traits.event_times.retain(|id| times.iter().any(|time| time.id == *id));
        let rule = |side: usize| {
            Setup::Tuple(vec![
                Setup::Integer(reach[side]),
                Setup::Boolean(join.kind.pads()[1 - side]),
            ])
        };
        let arguments = vec![
            self.late_counter("the interval join", join.span),
            axis.progress("UTC"),
            Setup::Tuple(vec![rule(0), rule(1)]),
        ];
        let times = times.map(|time| axis.millis(&time, join.span));
        let operator = JoinInTime {
            path: "operator::join::IntervalJoin",
            name: "IntervalJoin",
            arguments,
            expiry: None,
            partners: None,
            growth: Growth::Bounded,
            times,
            traits,
        };
        self.join_in_time(join, streams, condition, operator, columns)
    }

    /// For a join that never retracts, and that keeps the time attributes of both sides.
    fn traits_of_final_join(
        &self,
        name: &str,
        join: &Join,
        condition: &JoinCondition,
        streams: &[Stream; 2],
        columns: &[Column],
    ) -> Result<Traits> {
        let [left, right] = streams.each_ref().map(|stream| &stream.traits);
        [left, right].iter().try_for_each(|side| {
            side.refuse_updates(|| format!("{name} needs rows that never change"))
        })?;
        Ok(Traits {
            updates: None,
            event_times: &left.event_times | &right.event_times,
            processing_times: &left.processing_times | &right.processing_times,
            ..self.join_traits(join, &condition.keys, [left, right], columns)
        })
    }

    pub(super) fn join_in_time(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        condition: JoinCondition,
        operator: JoinInTime,
        columns: &[Column],
    ) -> Result<Stream> {
        let JoinInTime {
            path,
            name,
            mut arguments,
            expiry,
            partners,
            growth,
            times: [left_time, right_time],
            traits,
        } = operator;
        let description = describe(name, join.kind, &condition);
        let Pairing { inputs: [left, right], residual } =
            self.pairing(join, streams, condition, columns)?;
        let mut generics = vec![left.key.rust_type(), left.row.rust_type(), right.row.rust_type()];
        if let Some((rust_type, setup)) = expiry {
            generics.push(rust_type);
            arguments.push(setup);
        }
        arguments.extend(partners);
        let stage = Stage {
            name: "join",
            component: Component {
                calcs: vec![residual],
                ..Component::new(RustType::named(path, generics), arguments)
            },
            description,
            output: Tree::Tuple(vec![left.row.clone(), right.row.clone()]),
            traits,
            growth,
        };
        Ok(self.gather_join(
            join,
            vec![left.into_edge(Some(left_time)), right.into_edge(Some(right_time))],
            stage,
        ))
    }
}
