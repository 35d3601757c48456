//! An aggregate function that the user has written.

use table_core::persist::{Persist, Shape, load_bytes, store_bytes};
use table_core::{Record, Ref, Value};

use super::{Accumulator, Step};
use crate::Result;
use crate::kernel::Fault;
use crate::kernel::user::in_aggregate;

/// An aggregate function over values of the type `Input`, which is a tuple if there are several.
///
/// `Default` is the state of a group with no rows. The `impl` needs `#[typed_table::aggregate]`,
/// whose page has an example.
pub trait Aggregate<Input>: Default + Clone + Send + 'static {
    /// The result: an `Option` if it can be NULL, or a `Result` if it can fail.
    type Output;

    /// Adds a row to the group.
    fn add(&mut self, input: Input);

    /// The result for the rows so far.
    fn result(&self) -> Self::Output;

    /// Takes back a row that was added. Without it, a call over rows that can be updated or deleted
    /// is a compile error.
    ///
    /// # Panics
    ///
    /// The default does, and no query calls it.
    fn retract(&mut self, input: Input) {
        let _ = input;
        unreachable!("no query retracts from an aggregate that has no `retract`");
    }

    /// Adds the rows of `later`, as if they had come after these. Without it, a frame of `OVER` that
    /// loses a row is aggregated anew, a row is added to each of its hopping or cumulating windows,
    /// and a session holds its rows.
    ///
    /// # Panics
    ///
    /// The default does, and no query calls it.
    fn merge(&mut self, later: &Self) {
        let _ = later;
        unreachable!("no query merges an aggregate that has no `merge`");
    }

    /// The state as bytes, for a checkpoint. Without it, a job with checkpoints refuses to start.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// The state that [`Aggregate::save`] gave these bytes for, perhaps in an earlier version of
    /// your program. With `None`, the job refuses to resume.
    fn restore(bytes: &[u8]) -> Option<Self> {
        let _ = bytes;
        None
    }
}

impl Step {
    #[inline(always)]
    pub fn apply<I>(self, state: &mut impl Aggregate<I>, input: I) {
        match self {
            Self::Add => state.add(input),
            Self::Retract => state.retract(input),
        }
    }
}

/// Takes the values of one call across their bridges. The query's code implements it.
pub trait Adapter: 'static {
    type State: Default + Clone + Send;
    type Arguments: Value;
    type Out: Value;

    /// The function's name, and the call's location.
    const CALL: (&'static str, &'static str);
    const MERGES: bool;

    fn update(
        state: &mut Self::State,
        step: Step,
        input: Ref<'_, Self::Arguments>,
    ) -> Result<(), Fault>;

    fn merge(state: &mut Self::State, later: &Self::State);

    fn save(state: &Self::State) -> Option<Vec<u8>>;

    fn restore(bytes: &[u8]) -> Option<Self::State>;

    fn write(state: &Self::State, result: &mut Self::Out) -> Result<(), Fault>;
}

pub struct User<A: Adapter>(A::State);

impl<A: Adapter> Default for User<A> {
    fn default() -> Self {
        Self(A::State::default())
    }
}

impl<A: Adapter> Clone for User<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A: Adapter> Accumulator for User<A> {
    type In = Record<A::Arguments>;
    type Out = A::Out;

    const MERGES: bool = A::MERGES;

    #[inline]
    fn update(&mut self, step: Step, Record(input): Ref<'_, Self::In>) -> Result<()> {
        A::update(&mut self.0, step, input).map_err(|fault| in_aggregate(fault, A::CALL))
    }

    /// Only a bridge can refuse a row, and it does so whatever the state is.
    fn check(&self, input: Ref<'_, Self::In>) -> Result<()> {
        Self::default().update(Step::Add, input)
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        A::merge(&mut self.0, &later.0);
        Ok(())
    }

    #[inline]
    fn write(&self, result: &mut A::Out) -> Result<()> {
        A::write(&self.0, result).map_err(|fault| in_aggregate(fault, A::CALL))
    }
}

impl<A: Adapter> User<A> {
    /// The function's name and location, unless it can be part of a checkpoint.
    pub fn unsaved() -> Option<(&'static str, &'static str)> {
        A::save(&A::State::default())
            .and_then(|bytes| A::restore(&bytes))
            .is_none()
            .then_some(A::CALL)
    }
}

impl<A: Adapter> Persist for User<A> {
    const SHAPE: Shape = Shape::Option(&Shape::Bytes);

    fn store(&self, out: &mut Vec<u8>) {
        let bytes = A::save(&self.0);
        bytes.is_some().store(out);
        bytes.iter().for_each(|bytes| store_bytes(bytes, out));
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        bool::load(saved)?.then(|| A::restore(load_bytes(saved)?))?.map(Self)
    }
}
