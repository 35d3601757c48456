//! What `sql! { struct Name(…) = "…"; }` implements for its struct.

use std::marker::PhantomData;

use crate::api::shape::Shape;
use crate::execution::graph::Graph;

/// The row type of a named query. Only `sql!` and `table!` implement it.
pub trait NamedQuery: Sized {
    #[doc(hidden)]
    type Graph: Graph;

    #[doc(hidden)]
    type Shape: Shape<<Self::Graph as Graph>::Output, Row = Self>;
}

/// Names an input of the query `Q`, for [`ByHand::push`](crate::api::ByHand::push). For the table
/// `purchases`, it is the constant `Q::PURCHASES`.
pub struct Inlet<Q, const N: usize>(PhantomData<fn() -> Q>);

impl<Q, const N: usize> Inlet<Q, N> {
    #[doc(hidden)]
    pub const NEW: Self = Self(PhantomData);
}

impl<Q, const N: usize> Clone for Inlet<Q, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q, const N: usize> Copy for Inlet<Q, N> {}

impl<Q, const N: usize> std::fmt::Debug for Inlet<Q, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Inlet").field(&N).finish()
    }
}

/// The input `N` is bound as a `T`. That is no associated type, since a public query may read a
/// private struct.
pub trait Takes<const N: usize, T> {}
