//! Rewrites saved records without their types, by the text of their shape: it makes the changes that
//! [`Conversion`](super::Conversion) has marked, and puts the pages of a large collection back into its record.

use std::collections::BTreeMap;

use table_core::persist::{Persist, load_bytes};

use super::RecordId;
use crate::state::book::{Children, Root};

pub(super) const AGGREGATES: &str = "aggregates[";

pub(super) type Pages = BTreeMap<RecordId, Vec<u8>>;

/// A parsed [`Shape`](table_core::persist::Shape).
#[derive(Default, Clone, PartialEq)]
pub(super) struct Layout {
    /// With its opening bracket, if it has parts.
    pub name: String,
    pub parts: Vec<Self>,
    /// If it is a row that gets other columns: for each, the position of a saved one, or else its bytes.
    pub pieces: Option<Vec<(Option<usize>, Vec<u8>)>>,
    pub becomes_optional: bool,
    /// If it has variants, whether only the first can be converted.
    pub needs_first_variant: bool,
}

impl Layout {
    pub fn parse(text: &mut &str) -> Option<Self> {
        let end = text.find(['(', '{', '[', ',', ')', '}', ']']).unwrap_or(text.len());
        let has_parts = text[end..].starts_with(['(', '{', '[']);
        let (name, rest) = text.split_at(end + usize::from(has_parts));
        let mut layout = Self { name: name.to_owned(), ..Self::default() };
        *text = rest;
        while has_parts && !text.starts_with([')', '}', ']']) {
            *text = text.strip_prefix(',').unwrap_or(text);
            layout.parts.push(Self::parse(text)?);
        }
        *text = &text[usize::from(has_parts)..];
        (!name.is_empty()).then_some(layout)
    }

    /// A wide row is a tuple of tuples.
    pub fn columns(&self) -> Vec<&Self> {
        if self.name == "(" {
            self.parts.iter().flat_map(Self::columns).collect()
        } else {
            vec![self]
        }
    }

    pub(super) fn columns_mut(&mut self) -> Vec<&mut Self> {
        if self.name == "(" {
            self.parts.iter_mut().flat_map(Self::columns_mut).collect()
        } else {
            vec![self]
        }
    }

    /// Moves one value from `saved` to `out`.
    pub fn copy(&self, saved: &mut &[u8], pages: &Pages, out: &mut Vec<u8>) -> Option<()> {
        if self.becomes_optional {
            true.store(out);
        }
        let Some(pieces) = &self.pieces else { return self.copy_whole(saved, pages, out) };
        let (mut row, mut starts) = (Vec::new(), vec![0]);
        for column in self.columns() {
            match std::ptr::eq(column, self) {
                true => column.copy_whole(saved, pages, &mut row)?,
                false => column.copy(saved, pages, &mut row)?,
            }
            starts.push(row.len());
        }
        for (position, blank) in pieces {
            out.extend(position.map_or(&blank[..], |at| &row[starts[at]..starts[at + 1]]));
        }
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
            "(" | "{" | "sides[" | AGGREGATES => (&self.parts[..], 1),
            "option[" | "list[" => (&self.parts[..], usize::load(saved)?),
            "variants[" => {
                let variant =
                    usize::load(saved).filter(|at| *at == 0 || !self.needs_first_variant)?;
                (std::slice::from_ref(self.parts.get(variant)?), 1)
            }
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
        self.pieces.store(out);
        (self.becomes_optional, self.needs_first_variant).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (name, parts, pieces, becomes_optional, needs_first_variant) = Persist::load(saved)?;
        Some(Self { name, parts, pieces, becomes_optional, needs_first_variant })
    }
}
