//! The migration from format 1, for a job whose computed plain decimals had fewer places there.

pub use std::any::type_name;

use table_core::rescaling::Failure;
pub use table_core::rescaling::{Rescaling, TupleField};

use crate::checkpoint::{Format, Outline, refusal};
use crate::kernel::aggregate::Accumulator;
use crate::kernel::order::Order;
use crate::{Error, Result};

// The tuples that operators store, and that their generic arguments only imply.
pub type SortKeyOf<O> = <O as Order>::Key;
pub type InputOf<A> = <A as Accumulator>::In;
pub type OutputOf<A> = <A as Accumulator>::Out;

const CURE: &str = "to keep the old places and resume, give the job's `rust_decimal` fields \
                    `#[table(sql_type = \"DECIMAL(38, 18)\")]`";

impl Outline {
    /// Runs `restore`, which loads the state of this part, with its decimals rescaled.
    pub(crate) fn rescaled<T>(
        &self,
        part: usize,
        format: Format,
        restore: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let rescaling = self
            .migration
            .part(part)
            .filter(|_| format == Format::One)
            .and_then(|own| own.rescaling.as_ref());
        let Some(rescaling) = rescaling else { return restore() };
        let cause = match rescaling.during(restore) {
            (restored, None) => return restored,
            (_, Some(Failure::UnknownScale)) => {
                "it holds computed decimals that now have more places, and that cannot be told from its other decimals".to_owned()
            }
            (_, Some(Failure::Overflow { precision, scale })) => {
                format!("it holds a decimal that does not fit its new type, DECIMAL({precision}, {scale})")
            }
        };
        Err(refusal(format!("{cause}; {CURE}")))
    }

    /// Adds the cause and the cure to a mismatch that plain decimals may have caused.
    pub(crate) fn explain_mismatch(&self, mismatch: Error, format: Format) -> Error {
        if format != Format::One || !self.migration.is_refused {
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
