//! Works out how the records of another version of a job become today's.

use table_core::persist::{Persist, Shape};

use super::layout::{AGGREGATES, Layout, Pages};
use super::{Cursor, Snapshot, unreadable};
use crate::state::{KeyMask, StateSchema};
use crate::{Error, ErrorKind, Result};

/// From the narrowest on. They are all stored in the same way.
const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];

/// What has changed in an operator's records, beside types that have become wider.
#[derive(Default)]
pub struct Conversion {
    /// Those of its inputs that have lost columns, in order. Its states hold the rows of its inputs
    /// in that order, and so the rows that differ are theirs in turn.
    pub inputs: Vec<Projection>,
    /// `None` if it has the same aggregates, in the same order.
    pub aggregates: Option<Projection>,
    /// Whether it passes on a column that it has not stored. It must then hold no such rows.
    pub lacks_column: bool,
}

/// How today's columns or aggregates come of the saved ones.
pub struct Projection {
    pub saved: usize,
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The saved one at this position.
    Saved(usize),
    /// It is zero, empty or NULL.
    Blank,
    /// A sum of one zero.
    Zero,
}

impl Snapshot {
    /// Has a restore convert the records. Fails if it could not.
    pub fn convert(&mut self, schemas: &[StateSchema], conversion: &Conversion) -> Result<()> {
        let (mut turn, mut has_differed) = (0, false);
        for (state, schema) in self.states.iter_mut().zip(schemas) {
            let shape = schema.record.to_string();
            let is_rearranged = conversion.aggregates.is_some() && shape.contains(AGGREGATES);
            if shape == state.shape && !is_rearranged {
                continue;
            }
            has_differed = true;
            let mut saved = Layout::of(&state.shape)?;
            let is_marked = !conversion.lacks_column
                && saved.mark(&Layout::of(&shape)?, conversion, &mut turn).is_some();
            if is_marked {
                for record in &mut state.unkeyed {
                    *record = saved.converted(record)?;
                }
                state.layout = Some(saved);
            } else if state.is_empty() {
                state.copies.clear();
            } else {
                return Err(misfit());
            }
            state.shape = shape;
        }
        if conversion.lacks_column && !has_differed {
            return Err(misfit());
        } else if has_differed {
            // A key of another type may belong to another worker, so this is no spread of keys.
            self.key_mask = KeyMask::MAX;
        }
        Ok(())
    }

    /// For the state of an output: the layouts of a key and of a row. Fails if a row cannot become a `row`.
    fn given_layouts(&self, row: Shape, columns: &Projection) -> Result<[Layout; 2]> {
        let [state] = &self.states[..] else { return Err(unreadable()) };
        let [key, held] = Layout::of(&state.shape)?.parts.try_into().map_err(|_| unreadable())?;
        let mut saved = held.parts.into_iter().next().ok_or_else(unreadable)?;
        saved.rearrange(&Layout::of(&row.to_string())?, columns).ok_or_else(misfit)?;
        Ok([key, saved])
    }

    pub fn can_give(&self, row: Shape, columns: &Projection) -> bool {
        self.given_layouts(row, columns).is_ok()
    }

    /// For the state of an output: gives each row, as `row` has it now, and the number of its copies.
    pub fn for_each_given(
        &self,
        (row, columns): (Shape, &Projection),
        visit: &mut dyn FnMut(&[u8], u64) -> Result<()>,
    ) -> Result<()> {
        let ([key, saved_row], state) = (self.given_layouts(row, columns)?, &self.states[0]);
        let chains: Vec<_> = state.copies.iter().map(|copy| &copy.records.runs[..]).collect();
        let (no_pages, mut out) = (&Pages::new(), Vec::new());
        Cursor::new(&self.directory, &chains).for_each(&mut |_, mut record| {
            key.copy(&mut record, no_pages, &mut out).ok_or_else(unreadable)?;
            out.clear();
            saved_row.copy(&mut record, no_pages, &mut out).ok_or_else(unreadable)?;
            visit(&out, u64::load(&mut record).ok_or_else(unreadable)?)
        })
    }
}

fn misfit() -> Error {
    Error::new(ErrorKind::Checkpoint, "it holds values that do not fit their new types")
}

impl Layout {
    fn of(mut shape: &str) -> Result<Self> {
        Self::parse(&mut shape).ok_or_else(unreadable)
    }

    fn converted(&self, mut record: &[u8]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.copy(&mut record, &Pages::new(), &mut out).map(|()| out).ok_or_else(unreadable)
    }

    /// Notes what makes its values those of `wanted`. `None` if nothing does.
    fn mark(&mut self, wanted: &Self, conversion: &Conversion, turn: &mut usize) -> Option<()> {
        if let (AGGREGATES, Some(aggregates)) = (&*self.name, &conversion.aggregates) {
            return self.parts.first_mut()?.rearrange(wanted.parts.first()?, aggregates);
        }
        let input = turn.checked_rem(conversion.inputs.len()).map(|at| &conversion.inputs[at]);
        if self != wanted
            && let Some(columns) = input
            && self.attempt(|own| own.rearrange(wanted, columns))
        {
            *turn += 1;
            return Some(());
        }
        let mut mark_parts = |own: &mut Self| {
            (own.name == wanted.name && own.parts.len() == wanted.parts.len()).then_some(())?;
            let is_wider_sum = own.is_sum() && own.parts[0] != wanted.parts[0];
            let mut parts = own.parts.iter_mut().zip(&wanted.parts);
            parts.try_for_each(|(saved, wanted)| saved.mark(wanted, conversion, turn))?;
            // What a carry stands for depends on the type.
            if is_wider_sum {
                own.parts[2].needs_first_variant = true;
            }
            Some(())
        };
        if self.attempt(&mut mark_parts) || self.is_narrower_number_than(wanted) {
            return Some(());
        }
        match (&*wanted.name, &wanted.parts[..]) {
            ("option[", [value]) if self.name != "option[" => {
                self.mark(value, conversion, turn).map(|()| self.becomes_optional = true)
            }
            // An accumulator that now leaves out NULLs.
            ("{", [inner]) if self.name == "{" => self.mark(inner, conversion, turn),
            _ => None,
        }
    }

    /// Keeps the marks of `step` only if it succeeds.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let mut trial = self.clone();
        step(&mut trial).map(|()| *self = trial).is_some()
    }

    fn rearrange(
        &mut self,
        wanted: &Self,
        Projection { saved, origins }: &Projection,
    ) -> Option<()> {
        let (mut own, wanted) = (self.columns_mut(), wanted.columns());
        (own.len() == *saved && wanted.len() == origins.len()).then_some(())?;
        let mut pieces = Vec::new();
        for (origin, wanted) in origins.iter().zip(wanted) {
            let mut blank = Vec::new();
            let position = match *origin {
                Origin::Saved(at) => Some(at),
                Origin::Blank | Origin::Zero => None,
            };
            match position {
                // Two of today's columns can come of one.
                Some(_) if pieces.iter().any(|(other, _)| *other == position) => {}
                Some(at) => own[at].mark(wanted, &Conversion::default(), &mut 0)?,
                None => wanted.store_blank(*origin, &mut blank),
            }
            pieces.push((position, blank));
        }
        self.pieces = Some(pieces);
        Some(())
    }

    fn store_blank(&self, origin: Origin, out: &mut Vec<u8>) {
        match &*self.name {
            "{" if origin == Origin::Zero && self.is_sum() => {
                self.parts[0].store_blank(origin, out);
                (1_i64, 0_u64).store(out);
            }
            "(" | "{" => self.parts.iter().for_each(|part| part.store_blank(origin, out)),
            "f32" => 0_f32.store(out),
            "f64" => 0_f64.store(out),
            "variants[" => {
                out.push(0);
                self.parts.iter().take(1).for_each(|first| first.store_blank(origin, out));
            }
            _ => out.push(0),
        }
    }

    /// Whether it is a sum's value, its count and its carries.
    fn is_sum(&self) -> bool {
        self.name == "{"
            && matches!(&self.parts[..], [_, count, carries] if count.name == "i64" && carries.name == "variants[")
    }

    fn is_narrower_number_than(&self, wanted: &Self) -> bool {
        // The scale of a decimal, and how large it can be.
        let size = |own: &Self| match own.name.strip_prefix("decimal") {
            Some(digits) => {
                let (precision, scale) = digits.split_once('.')?;
                Some((scale.parse::<u8>().ok(), precision.parse().ok()?))
            }
            None => Some((None, INTEGERS.iter().position(|name| *name == own.name)?)),
        };
        size(self)
            .zip(size(wanted))
            .is_some_and(|(own, wanted)| own.0 == wanted.0 && own.1 < wanted.1)
    }
}
