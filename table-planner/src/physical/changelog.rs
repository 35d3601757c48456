//! The operators between the scan of a table that changes and its computed columns.

use super::Layout;
use super::explain::names;
use super::lower::{Lowering, Stage};
use super::operator::{Operator, UpsertRule};
use super::retention::Growth;
use super::stream::Stream;
use crate::diagnostic::Span;
use crate::expr::Column;
use crate::logical::{ChangeRule, Changes, ids};

impl Lowering<'_> {
    /// `stream` is a scan of the job's table of this number, and reads `columns`.
    pub(super) fn check_retractions(
        &mut self,
        stream: Stream,
        table: usize,
        columns: &[Column],
        span: Span,
    ) -> Stream {
        let (input, read) = (&self.tables[table], ids(columns));
        let (values, stored) = (input.read.table.stored_values(), input.read.table.stored().len());
        let [mut row, mut unread, mut metadata] = [const { Vec::new() }; 3];
        for (at, column) in input.row_positions().zip(stream.layout.leaves()) {
            match read.contains(&column.id) {
                true if at < stored => row.push(column.clone()),
                true => metadata.push(column.clone()),
                false => unread.extend(values.contains(&at).then(|| column.clone())),
            }
        }
        let [row, unread, metadata] = [row, unread, metadata].map(Layout::row);
        let place = self.place(&format!("`{}`", input.read.table.name), span);
        let stage = Stage {
            operator: Operator::CheckRetractions { row, unread, metadata, place },
            description: "CheckRetractions".to_owned(),
            traits: stream.traits.clone(),
            growth: Growth::Unbounded { span, holds: "every row of the table" },
        };
        self.then(stream, stage)
    }

    /// `columns` are those that this scan reads, and `key` is among them if the rule reads it.
    pub(super) fn apply_changes(
        &mut self,
        mut stream: Stream,
        table: &str,
        Changes { rule, state_ttl, span }: Changes,
        [key, columns]: [&[Column]; 2],
    ) -> Stream {
        let (names, key, row) = (names(key), Layout::of(key), Layout::of(columns));
        let (retention, growth) =
            self.retention(&stream.traits, state_ttl, span, "the row of every key");
        stream.traits.has_loose_retractions = rule.leaves_upserts();
        let traits = stream.traits.clone();
        let stage = |name: &str, operator, growth| Stage {
            operator,
            description: format!("{name}(by [{names}])"),
            traits: traits.clone(),
            growth,
        };

        if matches!(rule, ChangeRule::Pair | ChangeRule::Complete) {
            let pairs = Operator::PairUpdates { key: key.clone(), row: row.clone() };
            stream = self.then(stream, stage("PairUpdates", pairs, Growth::Bounded));
        }
        let (name, rule) = match rule {
            ChangeRule::Normalize => ("Normalize", UpsertRule::Normalize),
            ChangeRule::Complete => ("CompleteRows", UpsertRule::CompleteRows),
            ChangeRule::Exact | ChangeRule::Check | ChangeRule::Upserts | ChangeRule::Pair => {
                return stream;
            }
        };
        let place = self.place(&format!("`{table}`"), span);
        self.then(
            stream,
            stage(name, Operator::Upsert { key, row, rule, place, retention }, growth),
        )
    }
}
