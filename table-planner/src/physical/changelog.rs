//! The operators between the scan of a table that changes and its computed columns.

use super::explain::names;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::{Component, Layout, Tree};
use crate::diagnostic::Span;
use crate::expr::Column;
use crate::logical::{ChangeRule, Changes, ids};
use crate::rust::RustType;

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
        let taken = [row, unread, metadata].map(Layout::row);
        let operator =
            RustType::named("operator::CheckRetractions", taken.iter().map(Layout::rust_type));
        let stage = Stage {
            name: "changelog",
            component: Component::new(
                operator,
                [self.place(&format!("`{}`", input.read.table.name), span)],
            ),
            description: "CheckRetractions".to_owned(),
            output: Tree::Tuple(vec![taken[0].clone(), taken[2].clone()]),
            traits: stream.traits.clone(),
            growth: Growth::Unbounded { span, holds: "every row of the table" },
        };
        self.then(stream, Tree::Tuple(taken.into()).exprs(), stage)
    }

    /// `columns` are those that this scan reads, and `key` is among them if the rule reads it.
    pub(super) fn apply_changes(
        &mut self,
        mut stream: Stream,
        table: &str,
        Changes { rule, state_ttl, span }: Changes,
        [key, columns]: [&[Column]; 2],
    ) -> Stream {
        let (key_layout, row) = (Layout::of(key), Layout::of(columns));
        let place = self.place(&format!("`{table}`"), span);
        let retention = self.retention(&stream.traits, state_ttl, span, "the row of every key");
        let generics = [key_layout.rust_type(), row.rust_type(), retention.rust_type];
        let by_key = Tree::Tuple(vec![key_layout.exprs(), row.exprs()]);
        stream.traits.has_loose_retractions = rule.leaves_upserts();
        let traits = stream.traits.clone();
        let stage = |description: String, component, growth| Stage {
            name: "changelog",
            component,
            description,
            output: row.clone(),
            traits: traits.clone(),
            growth,
        };
        let keyed = |name: &str| format!("{name}(by [{}])", names(key));

        if matches!(rule, ChangeRule::Pair | ChangeRule::Complete) {
            let operator = RustType::named("operator::PairUpdates", generics[..2].to_vec());
            let pairs = stage(keyed("PairUpdates"), Component::default(operator), Growth::Bounded);
            stream = self.then(stream, by_key.clone(), pairs);
        }
        let (name, path) = match rule {
            ChangeRule::Normalize => ("Normalize", "operator::Normalize"),
            ChangeRule::Complete => ("CompleteRows", "operator::CompleteRows"),
            ChangeRule::Exact | ChangeRule::Check | ChangeRule::Upserts | ChangeRule::Pair => {
                return stream;
            }
        };
        let component = Component::new(RustType::named(path, generics), [place, retention.setup]);
        self.then(stream, by_key, stage(keyed(name), component, retention.growth))
    }
}
