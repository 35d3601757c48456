//! Window joins and interval joins.

use super::distance::Distance;
use super::{JoinPlan, keep_one_wildcard};
use crate::diagnostic::Result;
use crate::expr::Column;
use crate::logical::{Join, JoinCondition, JoinKind, Requirement, Rule, Unit, Window};
use crate::physical::lower::Lowering;
use crate::physical::lower::retention::Growth;
use crate::physical::lower::stream::{Stream, widened_column};
use crate::physical::lower::traits::Traits;
use crate::physical::lower::window::{close_together, last_millisecond};
use crate::physical::operator::{Axis, JoinAlgorithm};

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
        let timing =
            self.window_timing("the window join", join.span, (&windows[0].0, windows[0].1));
        let plan = JoinPlan {
            name: "WindowJoin",
            algorithm: JoinAlgorithm::Window { timing },
            growth: Growth::Bounded,
            times: windows.map(|(window, _)| Some(last_millisecond(&window))),
            traits,
        };
        self.add_join(join, streams, condition, plan, columns)
    }

    pub(super) fn interval_join(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        distance: Distance,
        columns: &[Column],
    ) -> Result<Stream> {
        let Distance { axis, times, reach, parts } = distance;
        self.job.requirements.extend(reach.iter().filter(|own| !own.is_fixed()).map(|reach| {
            Requirement {
                subject: "a bound of the interval join".to_owned(),
                span: join.span,
                rule: Rule::AtLeast(reach.clone(), Unit::Millis, -Unit::Millis.limit()),
            }
        }));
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
        let timing = self.timing("the interval join", join.span, axis);
        let plan = JoinPlan {
            name: "IntervalJoin",
            algorithm: JoinAlgorithm::Interval { timing, reach },
            growth: Growth::Bounded,
            times: times.map(|time| Some(axis.millis(&time, join.span))),
            traits,
        };
        self.add_join(join, streams, condition, plan, columns)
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
}
