//! Drops the columns that a new plan has pruned from the rows in a snapshot.
//!
//! The saved types are gone from the program, so the records are read by the text of their shape.

use table_core::persist::{Persist, load_bytes};

use super::{Snapshot, StateSchema, records, unreadable};
use crate::Result;

/// What is left of the row that an operator carries for one of its inputs. It has fewer columns than it had.
pub struct Projection {
    pub saved_columns: usize,
    /// For each of today's columns, its position among the saved ones.
    pub kept: Vec<usize>,
}

impl Snapshot<'_> {
    /// `inputs` has those inputs of the operator that have lost columns, in order. An operator's
    /// states hold the rows of its inputs in that order, and so the rows that differ are theirs in turn.
    pub fn project(&mut self, schemas: &[StateSchema], inputs: &[Projection]) -> Result<()> {
        let mut turn = 0;
        for (state, schema) in self.states.iter_mut().zip(schemas) {
            let shape = schema.record.to_string();
            if shape == state.shape {
                continue;
            }
            let trees = Tree::parse(&mut &*state.shape).zip(Tree::parse(&mut &*shape));
            let (mut saved, wanted) = trees.ok_or_else(unreadable)?;
            saved.mark_rows(&wanted, inputs, &mut turn).ok_or_else(unreadable)?;
            for section in state.sections.values_mut() {
                *section = saved.project_section(section)?.into();
            }
            state.shape = shape;
        }
        Ok(())
    }
}

/// A parsed [`Shape`](table_core::persist::Shape).
#[derive(PartialEq)]
struct Tree<'a> {
    /// With its opening bracket, if it has parts.
    name: &'a str,
    parts: Vec<Self>,
    /// If it is a row that loses columns, those that stay.
    kept: Option<&'a [usize]>,
}

impl<'a> Tree<'a> {
    fn parse(text: &mut &'a str) -> Option<Self> {
        let end = text.find(['(', '{', '[', ',', ')', '}', ']']).unwrap_or(text.len());
        let has_parts = text[end..].starts_with(['(', '{', '[']);
        let (name, rest) = text.split_at(end + usize::from(has_parts));
        let mut tree = Self { name, parts: Vec::new(), kept: None };
        *text = rest;
        while has_parts && !text.starts_with([')', '}', ']']) {
            *text = text.strip_prefix(',').unwrap_or(text);
            tree.parts.push(Self::parse(text)?);
        }
        *text = &text[usize::from(has_parts)..];
        (!name.is_empty()).then_some(tree)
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
    fn mark_rows(
        &mut self,
        wanted: &Self,
        inputs: &'a [Projection],
        turn: &mut usize,
    ) -> Option<()> {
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
            (self.kept, *turn) = (Some(&kept[..]), *turn + 1);
            return Some(());
        }
        (self.name == wanted.name && self.parts.len() == wanted.parts.len()).then_some(())?;
        let mut parts = self.parts.iter_mut().zip(&wanted.parts);
        parts.try_for_each(|(saved, wanted)| saved.mark_rows(wanted, inputs, turn))
    }

    fn project_section(&self, mut section: &[u8]) -> Result<Vec<u8>> {
        let (mut projected, mut scratch) = (Vec::new(), Vec::new());
        while !section.is_empty() {
            let (ordinal, mut record) = records::take(&mut section)?;
            scratch.clear();
            self.copy(&mut record, &mut scratch)
                .filter(|()| record.is_empty())
                .ok_or_else(unreadable)?;
            records::append(ordinal, &scratch, &mut projected);
        }
        Ok(projected)
    }

    /// Moves one value from `saved` to `out`.
    fn copy(&self, saved: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
        if let Some(kept) = self.kept {
            let (mut row, mut starts) = (Vec::new(), vec![0]);
            for column in self.columns() {
                column.copy_whole(saved, &mut row)?;
                starts.push(row.len());
            }
            kept.iter().for_each(|&at| out.extend(&row[starts[at]..starts[at + 1]]));
            return Some(());
        }
        self.copy_whole(saved, out)
    }

    fn copy_whole(&self, saved: &mut &[u8], out: &mut Vec<u8>) -> Option<()> {
        let start = *saved;
        let (parts, times) = match self.name {
            "(" | "{" | "sides[" => (&self.parts[..], 1),
            "option[" | "list[" => (&self.parts[..], usize::load(saved)?),
            "variants[" => (std::slice::from_ref(self.parts.get(usize::load(saved)?)?), 1),
            "text" | "bytes" => load_bytes(saved).map(|_| (&[][..], 0))?,
            "f32" => f32::load(saved).map(|_| (&[][..], 0))?,
            "f64" => f64::load(saved).map(|_| (&[][..], 0))?,
            _ => u128::load(saved).map(|_| (&[][..], 0))?,
        };
        out.extend(&start[..start.len() - saved.len()]);
        (0..times).try_for_each(|_| parts.iter().try_for_each(|part| part.copy(saved, out)))
    }
}
