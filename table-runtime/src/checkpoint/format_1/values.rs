//! Copies values of format 1 by their shapes. Computed plain decimals had fewer places there, and
//! some entries had no stamp.

use table_core::persist::{Persist, Shape, load_bytes};

use super::decimals::{self, Rescaling};
use crate::Result;
use crate::state::{Stamp, unreadable};

pub(super) struct ValueReader<'a> {
    pub bytes: &'a [u8],
    pub rescaling: Option<&'static Rescaling>,
    /// The time for each stamp, if the bytes have none.
    pub missing_stamp: Option<i64>,
}

/// What decides how many places a decimal gains.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// In a join, the input whose row is being read.
    side: Option<usize>,
    /// The gain of the outermost field that the planner has listed, once there is one.
    gain: Option<Option<u8>>,
}

impl ValueReader<'_> {
    pub fn read<T: Persist>(&mut self) -> Result<T> {
        T::load(&mut self.bytes).ok_or_else(unreadable)
    }

    /// Appends the next value to `out`, as format 2 has it.
    pub fn copy(&mut self, shape: Shape, side: Option<usize>, out: &mut Vec<u8>) -> Result<()> {
        self.copy_in(Scope { side, gain: None }, shape, out)
    }

    fn copy_number(&mut self, out: &mut Vec<u8>) -> Result<usize> {
        self.read().inspect(|number: &usize| number.store(out))
    }

    fn copy_in(&mut self, scope: Scope, shape: Shape, out: &mut Vec<u8>) -> Result<()> {
        let start = self.bytes;
        match shape {
            Shape::Integer(_) => match self.missing_stamp.filter(|_| shape == Stamp::SHAPE) {
                Some(now) => now.store(out),
                None => self.read::<u128>()?.store(out),
            },
            Shape::Float(size) => out.extend(self.bytes.split_off(..size).ok_or_else(unreadable)?),
            Shape::Text | Shape::Bytes => {
                load_bytes(&mut self.bytes).ok_or_else(unreadable)?;
                out.extend(&start[..start.len() - self.bytes.len()]);
            }
            Shape::Decimal(precision, scale) => {
                let gain =
                    self.rescaling.map_or(Some(0), |own| scope.gain.unwrap_or(own.elsewhere));
                decimals::rescale(self.read()?, gain, precision, scale)?.store(out);
            }
            Shape::Option(item) | Shape::List(item) => {
                for _ in 0..self.copy_number(out)? {
                    self.copy_in(scope, *item, out)?;
                }
            }
            Shape::Variants(variants) => {
                let variant = variants.get(self.copy_number(out)?).ok_or_else(unreadable)?;
                self.copy_in(scope, *variant, out)?;
            }
            Shape::Aggregates(all) => self.copy_in(scope, *all, out)?,
            Shape::Struct(fields) => {
                fields.iter().try_for_each(|field| self.copy_in(scope, *field, out))?;
            }
            Shape::Sides(sides) => {
                for (side, rows) in sides.iter().enumerate() {
                    self.copy_in(Scope { side: Some(side), ..scope }, *rows, out)?;
                }
            }
            Shape::Tuple(fields) => {
                for (index, field) in fields.iter().enumerate() {
                    let listed = || self.rescaling?.gain_of(shape, index, scope.side);
                    self.copy_in(Scope { gain: scope.gain.or_else(listed), ..scope }, *field, out)?;
                }
            }
            Shape::Opaque => return Err(unreadable()),
        }
        Ok(())
    }
}
