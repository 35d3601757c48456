//! A map as a lookup table.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Deref;
use std::task::{Context, Poll};

use table_core::table::Columns;
use table_core::{FromSql, InputType, Lend, Value};

use super::found::Found;
use super::{IntoLookup, LookupContext, LookupTable, in_lookup, rust_key};
use crate::Result;
use crate::api::source::Pick;
use crate::io::source::Scan;

pub trait Map {
    type Key;
    type Value;

    fn find(&self, key: &Self::Key) -> Option<&Self::Value>;
}

impl<K: Hash + Eq, V, S: BuildHasher> Map for HashMap<K, V, S> {
    type Key = K;
    type Value = V;

    fn find(&self, key: &K) -> Option<&V> {
        self.get(key)
    }
}

impl<K: Ord, V> Map for BTreeMap<K, V> {
    type Key = K;
    type Value = V;

    fn find(&self, key: &K) -> Option<&V> {
        self.get(key)
    }
}

/// Reads the columns `C` of the rows of the table `T` in the map that `P` points to.
pub struct MapTable<P, T, C> {
    map: P,
    scan: Scan,
    columns: PhantomData<fn(&T) -> C>,
}

/// Marks the [`IntoLookup`] of a map.
pub struct ViaMap;

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>, K: Value, M> IntoLookup<T, C, K, ViaMap> for M
where
    M: Map<Key: for<'a> FromSql<'a, K>, Value: Found<<T::Table as Columns>::Row>>,
{
    type Table = MapTable<Box<M>, T::Table, C>;

    fn into_lookup(self, scan: Scan) -> Self::Table {
        MapTable { map: Box::new(self), scan, columns: PhantomData }
    }
}

/// Marks the [`IntoLookup`] of a reference to a map, or a pointer such as `Arc`.
pub struct ViaPointer;

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>, K: Value, P> IntoLookup<T, C, K, ViaPointer> for P
where
    P: Deref<
        Target: Sized + Map<Key: for<'a> FromSql<'a, K>, Value: Found<<T::Table as Columns>::Row>>,
    >,
{
    type Table = MapTable<P, T::Table, C>;

    fn into_lookup(self, scan: Scan) -> Self::Table {
        MapTable { map: self, scan, columns: PhantomData }
    }
}

impl<T: Columns, C: Pick<T>, K: Value, P> LookupTable<K, C::Row> for MapTable<P, T, C>
where
    P: Deref<Target: Map<Key: for<'a> FromSql<'a, K>, Value: Found<T::Row>>>,
{
    fn poll_answers(
        &mut self,
        _: &mut Context<'_>,
        joins: &mut impl LookupContext<K, C::Row>,
    ) -> Poll<Result<()>> {
        while let Some((join, key)) = joins.next_request() {
            let answered = joins.answer(join, |give| {
                let found = self.map.find(&rust_key(&key)?).map_or(&[][..], Found::rows);
                found.iter().try_for_each(|row| {
                    give(C::pick(row).map_err(|error| error.named(self.scan.names))?.lend())
                })
            });
            answered.map_err(|error| in_lookup(error, &self.scan, &key))?;
            if !joins.wants_more() {
                return Poll::Ready(Ok(()));
            }
        }
        Poll::Pending
    }
}
