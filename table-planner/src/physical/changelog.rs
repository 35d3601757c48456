//! The operators between the scan of a table that changes and its computed columns.

use super::explain::names;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::{Component, Layout, Tree};
use crate::expr::Column;
use crate::logical::{ChangeRule, Changes};
use crate::rust::RustType;

impl Lowering<'_> {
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
        let holds = if key.is_empty() { "every row of the table" } else { "the row of every key" };
        let retention = self.retention(&stream.traits, state_ttl, span, holds);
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
            // A time to live explains the retraction of a row that is unknown.
            ChangeRule::Check if self.time_to_live(state_ttl).is_none() => {
                let operator = RustType::named("operator::CheckRetractions", [row.rust_type()]);
                let component = Component::new(operator, [place]);
                let check = stage("CheckRetractions".to_owned(), component, retention.growth);
                return self.then(stream, row.exprs(), check);
            }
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
