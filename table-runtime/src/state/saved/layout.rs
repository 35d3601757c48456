//! Rewrites saved records without their types, by the text of their shape: it drops the columns that a new
//! plan has pruned, and puts the pages of a large collection back into its record.

use std::collections::BTreeMap;

use table_core::persist::{Persist, load_bytes};

use super::{RecordId, Snapshot, unreadable};
use crate::Result;
use crate::state::StateSchema;
use crate::state::book::{Children, Root};

type Pages = BTreeMap<RecordId, Vec<u8>>;

/// What is left of the row that an operator carries for one of its inputs. It has fewer columns than it had.
pub struct Projection {
    pub saved_columns: usize,
    /// For each of today's columns, its position among the saved ones.
    pub kept: Vec<usize>,
}

impl Snapshot {
    /// `inputs` has those inputs of the operator that have lost columns, in order. An operator's
    /// states hold the rows of its inputs in that order, and so the rows that differ are theirs in turn.
    pub fn project(&mut self, schemas: &[StateSchema], inputs: &[Projection]) -> Result<()> {
        let mut turn = 0;
        for (state, schema) in self.states.iter_mut().zip(schemas) {
            let shape = schema.record.to_string();
            if shape == state.shape {
                continue;
            }
            let layouts = Layout::parse(&mut &*state.shape).zip(Layout::parse(&mut &*shape));
            let (mut saved, wanted) = layouts.ok_or_else(unreadable)?;
            saved.mark_rows(&wanted, inputs, &mut turn).ok_or_else(unreadable)?;
            (state.shape, state.layout) = (shape, Some(saved));
        }
        Ok(())
    }
}

/// A parsed [`Shape`](table_core::persist::Shape).
#[derive(Clone, PartialEq)]
pub(super) struct Layout {
    /// With its opening bracket, if it has parts.
    name: String,
    parts: Vec<Self>,
    /// If it is a row that loses columns, those that stay.
    kept: Option<Vec<usize>>,
}

impl Layout {
    pub fn parse(text: &mut &str) -> Option<Self> {
        let end = text.find(['(', '{', '[', ',', ')', '}', ']']).unwrap_or(text.len());
        let has_parts = text[end..].starts_with(['(', '{', '[']);
        let (name, rest) = text.split_at(end + usize::from(has_parts));
        let mut layout = Self { name: name.to_owned(), parts: Vec::new(), kept: None };
        *text = rest;
        while has_parts && !text.starts_with([')', '}', ']']) {
            *text = text.strip_prefix(',').unwrap_or(text);
            layout.parts.push(Self::parse(text)?);
        }
        *text = &text[usize::from(has_parts)..];
        (!name.is_empty()).then_some(layout)
    }

    /// A wide row is a tuple of tuples.
    fn columns(&self) -> Vec<&Self> {
        if self.name == "(" {
            self.parts.iter().flat_map(Self::columns).collect()
        } else {
            vec![self]
        }
    }

    /// `None` if the two differ in more than the projections.
    fn mark_rows(&mut self, wanted: &Self, inputs: &[Projection], turn: &mut usize) -> Option<()> {
        if self == wanted {
            return Some(());
        }
        let (Projection { saved_columns, kept }, columns) =
            (&inputs[turn.checked_rem(inputs.len())?], self.columns());
        if columns.len() == *saved_columns
            && kept
                .iter()
                .map(|&at| columns.get(at).copied())
                .eq(wanted.columns().into_iter().map(Some))
        {
            (self.kept, *turn) = (Some(kept.clone()), *turn + 1);
            return Some(());
        }
        (self.name == wanted.name && self.parts.len() == wanted.parts.len()).then_some(())?;
        let mut parts = self.parts.iter_mut().zip(&wanted.parts);
        parts.try_for_each(|(saved, wanted)| saved.mark_rows(wanted, inputs, turn))
    }

    /// Moves one value from `saved` to `out`.
    pub fn copy(&self, saved: &mut &[u8], pages: &Pages, out: &mut Vec<u8>) -> Option<()> {
        let Some(kept) = &self.kept else { return self.copy_whole(saved, pages, out) };
        let (mut row, mut starts) = (Vec::new(), vec![0]);
        for column in self.columns() {
            column.copy_whole(saved, pages, &mut row)?;
            starts.push(row.len());
        }
        kept.iter().for_each(|&at| out.extend(&row[starts[at]..starts[at + 1]]));
        Some(())
    }

    fn copy_whole(&self, saved: &mut &[u8], pages: &Pages, out: &mut Vec<u8>) -> Option<()> {
        if self.name == "list[" && Root::take_marker(saved) {
            let (root, _index) = <(Root, Option<Root>)>::load(saved)?;
            root.len.store(out);
            return self.parts.first()?.copy_node(&root.node, root.collection, pages, out);
        }
        let start = *saved;
        let (parts, times) = match &*self.name {
            "(" | "{" | "sides[" => (&self.parts[..], 1),
            "option[" | "list[" => (&self.parts[..], usize::load(saved)?),
            "variants[" => (std::slice::from_ref(self.parts.get(usize::load(saved)?)?), 1),
            "text" | "bytes" => load_bytes(saved).map(|_| (&[][..], 0))?,
            "f32" => f32::load(saved).map(|_| (&[][..], 0))?,
            "f64" => f64::load(saved).map(|_| (&[][..], 0))?,
            _ => u128::load(saved).map(|_| (&[][..], 0))?,
        };
        out.extend(&start[..start.len() - saved.len()]);
        (0..times).try_for_each(|_| parts.iter().try_for_each(|part| part.copy(saved, pages, out)))
    }

    /// Copies the items of a node and of those below it, in order. It is the layout of one item.
    fn copy_node(
        &self,
        mut node: &[u8],
        collection: i64,
        pages: &Pages,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (children, items) = <(Children, usize)>::load(&mut node)?;
        for at in 0..=items {
            if let Some(&(number, _)) = children.get(at) {
                let mut page = &pages.get(&RecordId { section: collection, number })?[..];
                let _owner = load_bytes(&mut page)?;
                self.copy_node(page, collection, pages, out)?;
            }
            if at < items {
                self.copy(&mut node, pages, out)?;
            }
        }
        Some(())
    }
}

/// The macro cannot give the shape of a type that holds itself.
impl Persist for Layout {
    fn store(&self, out: &mut Vec<u8>) {
        self.name.store(out);
        self.parts.store(out);
        self.kept.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Persist::load(saved).map(|(name, parts, kept)| Self { name, parts, kept })
    }
}
