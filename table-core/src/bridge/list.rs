//! Slices, arrays, vectors and sets as `ARRAY`.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::{BridgeError, FromSql, ToSql};
use crate::{Lend, Value};

fn array<'a, S: Value, T: ToSql<S> + 'a>(
    elements: impl IntoIterator<Item = &'a T>,
) -> Result<Vec<S>, BridgeError> {
    elements.into_iter().map(|element| element.to_sql().map(Lend::into_value)).collect()
}

macro_rules! in_order {
    ($($rust:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Value, T: ToSql<S>> ToSql<Vec<S>> for $rust {
            fn to_sql(&self) -> Result<impl Lend<Value = Vec<S>>, BridgeError> {
                array(self)
            }
        }
    )*};
}
in_order!([T], VecDeque<T>, BTreeSet<T>);

/// Sorted, so that every run gives the same array.
#[diagnostic::do_not_recommend]
impl<S: Value, T: ToSql<S>, H> ToSql<Vec<S>> for HashSet<T, H> {
    fn to_sql(&self) -> Result<impl Lend<Value = Vec<S>>, BridgeError> {
        let mut elements = array::<S, T>(self)?;
        elements.sort_unstable_by(|left, right| S::order(left.lend(), right.lend()));
        Ok(elements)
    }
}

macro_rules! as_slices {
    ($([$($generics:tt)*] $rust:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Value, T, $($generics)*> ToSql<S> for $rust where [T]: ToSql<S> {
            #[inline]
            fn to_sql(&self) -> Result<impl Lend<Value = S>, BridgeError> {
                self.as_slice().to_sql()
            }
        }
    )*};
}
as_slices!([] Vec<T>, [const N: usize] [T; N]);

macro_rules! collected {
    ($([$($generics:tt)*] $rust:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, S: Value, $($generics)*> FromSql<'a, Vec<S>> for $rust where T: FromSql<'a, S> {
            fn from_sql(array: &'a [S]) -> Result<Self, BridgeError> {
                array.iter().map(|element| T::from_sql(element.lend())).collect()
            }
        }
    )*};
}
collected! {
    [T] Vec<T>, [T] VecDeque<T>, [T] Box<[T]>, [T] Rc<[T]>, [T] Arc<[T]>, [T: Ord] BTreeSet<T>,
    [T: Eq + Hash, H: BuildHasher + Default] HashSet<T, H>
}

#[diagnostic::do_not_recommend]
impl<'a, S: Value> FromSql<'a, Vec<S>> for &'a [S] {
    #[inline]
    fn from_sql(array: &'a [S]) -> Result<Self, BridgeError> {
        Ok(array)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, S: Value, T: FromSql<'a, S>, const N: usize> FromSql<'a, Vec<S>> for [T; N] {
    fn from_sql(array: &'a [S]) -> Result<Self, BridgeError> {
        let elements: Vec<T> = FromSql::<Vec<S>>::from_sql(array)?;
        elements.try_into().map_err(|_| wrong_length(array.len(), N))
    }
}

pub(super) fn wrong_length(length: usize, wanted: usize) -> BridgeError {
    super::outside(format_args!("a length of {length}"), &format!("an array of {wanted}"))
}
