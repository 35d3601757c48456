//! A join `FOR SYSTEM_TIME AS OF`: with the versions of a table by event time, or else a lookup.

use super::JoinPlan;
use super::distance::require_one_type;
use super::in_time::plain_condition;
use crate::diagnostic::{Diagnostic, Result, quoted_list};
use crate::expr::{Column, ColumnSet};
use crate::logical::{AsOf, Join, JoinCondition, JoinKey};
use crate::physical::Step;
use crate::physical::lower::Lowering;
use crate::physical::lower::stream::{Stream, widened_column};
use crate::physical::lower::traits::Traits;
use crate::physical::operator::{Axis, JoinAlgorithm};
use crate::text::{term, text};

impl Lowering<'_> {
    pub(in crate::physical::lower) fn join_as_of(
        &mut self,
        join: &Join,
        as_of: &AsOf,
        columns: &[Column],
    ) -> Result<Stream> {
        let left = self.lower(&join.left)?;
        if self.settings.is_batch() && left.traits.axis_of(&as_of.time.id).is_none() {
            return Err(Diagnostic::new(
                as_of.time_span,
                text!("in batch mode, {} needs a processing time", term::AS_OF),
            )
            .note("batch mode has no event time, and so no versions of a table"));
        }
        match self.require_time(&left.traits, &as_of.time, as_of.time_span, term::AS_OF)? {
            Axis::Event => self.temporal_join(left, join, as_of, columns),
            Axis::Processing => self.lookup_join(left, join, as_of, columns),
        }
    }

    fn temporal_join(
        &mut self,
        left: Stream,
        join: &Join,
        as_of: &AsOf,
        columns: &[Column],
    ) -> Result<Stream> {
        let right = self.lower(&join.right)?;
        let (name, span) = &as_of.table;
        let unfit = |lack: &str| {
            Diagnostic::new(
                *span,
                format!("`{name}` has no versions to join with, since it {lack}"),
            )
        };
        let mut condition = plain_condition(join);
        if right.traits.keys.is_empty() {
            return Err(unfit("has no key")
                .help("give it `PRIMARY KEY (…) NOT ENFORCED`, or a field `#[table(primary_key)]`")
                .help("or join a view that keeps the last row of each key, by `ROW_NUMBER() OVER (PARTITION BY … ORDER BY rowtime DESC)`"));
        }
        let Some(since) =
            as_of.timestamps.iter().find(|time| right.traits.event_times.contains(&time.id))
        else {
            return Err(unfit("has no event time")
                .help("give it a `WATERMARK`, or a field `#[table(rowtime)]`; a view must select that column"));
        };
        if right.traits.is_updating()
            && right.steps.iter().any(|step| matches!(step, Step::Filter(_)))
        {
            return Err(unfit("filters its changes")
                .note("an update that the filter drops would leave the older version in place")
                .help(text!("move the condition to {}", term::ON)));
        }
        require_one_type([&as_of.time, since], "a temporal join", join)?;
        keep_only_key(&mut condition, &right.traits, join, name)?;

        let (retention, of_versions) = self.retention(
            &right.traits,
            join.state_ttl[1],
            join.span,
            "the latest version of every key",
        );
        let (memory, of_partners) =
            self.memory(&left.traits, join.state_ttl[0], "the temporal join", join.span);
        // Rows leave by their time, so the two halves of an update can change places.
        let mut traits = left.traits.without_windows();
        traits.keys.retain(|_| !left.traits.is_updating());
        let timing = self.timing("the temporal join", join.span, Axis::Event);
        let plan = JoinPlan {
            name: "TemporalJoin",
            algorithm: JoinAlgorithm::Temporal { timing, retention, memory },
            growth: of_versions.and(of_partners),
            times: [&as_of.time, since].map(|time| Some(Axis::Event.millis(time, as_of.time_span))),
            traits,
        };
        self.add_join(join, [left, right], condition, plan, columns)
    }
}

/// Versions are held by their table's key. Any other equality tests the version that is found.
fn keep_only_key(
    condition: &mut JoinCondition,
    table: &Traits,
    join: &Join,
    name: &str,
) -> Result<()> {
    let column = |key: &JoinKey| widened_column(&key.values[1]).cloned();
    let equated: ColumnSet = condition.keys.iter().filter_map(column).collect();
    let Some(key) = table.keys.iter().find(|key| key.is_subset(&equated)) else {
        return Err(unequated_key(table.keys[0].iter().map(|id| &*id.name), join, name));
    };
    let others =
        condition.keys.extract_if(.., |other| column(other).is_none_or(|id| !key.contains(&id)));
    condition.residual.extend(others.map(|other| other.written));
    Ok(())
}

pub(super) fn unequated_key<'a>(
    key: impl IntoIterator<Item = &'a str>,
    join: &Join,
    table: &str,
) -> Diagnostic {
    let key = quoted_list(key);
    Diagnostic::new(join.span, format!("this join must find the rows of `{table}` by their key"))
        .help(text!("in {}, equate {key} with values of the left side", term::ON))
}
