//! What identifies a table's rows: its primary key, or their places.

use super::explain::names;
use super::lower::{Lowering, Stage};
use super::stream::Stream;
use super::traits::Traits;
use super::{Component, Layout, Tree};
use crate::diagnostic::Span;
use crate::expr::Column;
use crate::logical::ids;
use crate::rust::RustType;

impl Lowering<'_> {
    pub(super) fn number(
        &mut self,
        stream: Stream,
        position: &Column,
        columns: &[Column],
        (state_ttl, span): (Option<i64>, Span),
    ) -> Stream {
        let positions = self.emitted(&stream.traits, state_ttl, "the ranking", span);
        let row = Layout::row(columns.iter().filter(|column| column.id != position.id).cloned());
        let stage = Stage {
            name: "number",
            component: Component::new(
                RustType::named("operator::NumberRows", [row.rust_type()]),
                [positions.setup],
            ),
            description: "NumberRows".to_owned(),
            output: Tree::Tuple(vec![row.clone(), Tree::Leaf(position.clone())]),
            traits: stream.traits.clone(),
            growth: positions.growth,
        };
        self.then(stream, row.exprs(), stage)
    }

    pub(super) fn key(
        &mut self,
        mut stream: Stream,
        key: &[Column],
        upserts: Option<Span>,
        columns: &[Column],
    ) -> Stream {
        stream.traits.keys.push(ids(key));
        let Some(span) = upserts else { return stream };
        let traits = Traits { has_loose_retractions: false, ..stream.traits.clone() };
        let (key_layout, output) = (Layout::of(key), Layout::of(columns));
        let retention = self.retention(&stream.traits, None, span, "the row of every key");
        let generics = [key_layout.rust_type(), output.rust_type(), retention.rust_type];
        let row = Tree::Tuple(vec![key_layout.exprs(), output.exprs()]);
        let stage = Stage {
            name: "upserts",
            component: Component::new(
                RustType::named("operator::ApplyUpserts", generics),
                [self.place("the table", span), retention.setup],
            ),
            description: format!("ApplyUpserts(by [{}])", names(key)),
            output,
            traits,
            growth: retention.growth,
        };
        self.then(stream, row, stage)
    }
}
