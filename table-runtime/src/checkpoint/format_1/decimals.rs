//! The migration from format 1, for a job whose computed plain decimals had fewer places there.

use table_core::persist::{Persist, Shape};

use crate::checkpoint::manifest::Format;
use crate::checkpoint::{Outline, refusal};
use crate::kernel::aggregate::Accumulator;
use crate::kernel::order::Order;
use crate::{Error, Result};

// The tuples that operators store, and that their generic arguments only imply.
pub type SortKeyOf<O> = <O as Order>::Key;
pub type InputOf<A> = <A as Accumulator>::In;
pub type OutputOf<A> = <A as Accumulator>::Out;

const CURE: &str = "to keep the old places and resume, give the job's `rust_decimal` fields \
                    `#[table(sql_type = \"DECIMAL(38, 18)\")]`";

/// The places that the decimals in the state of one part gain. `None` means that they are not known.
pub struct Rescaling {
    pub fields: &'static [TupleField],
    /// For a decimal that is in none of those.
    pub elsewhere: Option<u8>,
}

/// A field that holds decimals, which all gain the same number of places.
pub struct TupleField {
    pub tuple: Shape,
    pub index: usize,
    /// In a join, the input whose rows have the field. The rows of both can have one shape.
    pub side: Option<usize>,
    pub gain: Option<u8>,
}

pub const fn shape_of<T: Persist>() -> Shape {
    T::SHAPE
}

impl Rescaling {
    /// `None` if the field is not listed. Tuples of one shape cannot be told apart, so they must agree.
    pub(super) fn gain_of(
        &self,
        tuple: Shape,
        index: usize,
        side: Option<usize>,
    ) -> Option<Option<u8>> {
        let fields = self.fields.iter().filter(|field| {
            field.index == index && (side.is_none() || side == field.side) && field.tuple == tuple
        });
        fields.map(|field| field.gain).reduce(|a, b| a.filter(|_| a == b))
    }
}

/// The digits of a decimal after it has gained its places.
pub(super) fn rescale(stored: i128, gain: Option<u8>, precision: u8, scale: u8) -> Result<i128> {
    let Some(gain) = gain.or((stored == 0).then_some(0)) else {
        return Err(refusal(format!(
            "it holds computed decimals that now have more places, and that cannot be told from its other decimals; {CURE}"
        )));
    };
    let digits = stored.checked_mul(10_i128.pow(gain.into()));
    digits.filter(|digits| digits.unsigned_abs() < 10_u128.pow(precision.into())).ok_or_else(|| {
        refusal(format!("it holds a decimal that does not fit its new type, DECIMAL({precision}, {scale}); {CURE}"))
    })
}

impl Outline {
    /// Adds the cause and the cure to a mismatch that plain decimals may have caused.
    pub(in crate::checkpoint) fn explain_mismatch(
        &self,
        mismatch: Error,
        format: &Format,
    ) -> Error {
        if *format == Format::Two || !self.migration.is_refused {
            return mismatch;
        }
        refusal(format!(
            "the decimals that this job computes have more places than in the release that wrote \
             its checkpoint, and its state cannot be converted; {CURE}. As it stands, {}",
            mismatch.reason()
        ))
        .overrulable()
    }
}
