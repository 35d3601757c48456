//! Maps as `MAP`.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{BridgeError, FromSql, ToSql};
use crate::{Lend, Map, Value};

/// `is_ordered` is false for a hash map, which is sorted so that every run gives the same map.
fn map<'a, SqlK: Value, SqlV: Value, K: ToSql<SqlK> + 'a, V: ToSql<SqlV> + 'a>(
    entries: impl Iterator<Item = (&'a K, &'a V)>,
    is_ordered: bool,
) -> Result<Map<SqlK, SqlV>, BridgeError> {
    let entry =
        |(key, value): (&K, &V)| Ok((key.to_sql()?.into_value(), value.to_sql()?.into_value()));
    let mut entries: Vec<(SqlK, SqlV)> = entries.map(entry).collect::<Result<_, BridgeError>>()?;
    if !is_ordered {
        entries.sort_unstable_by(|left, right| SqlK::order(left.0.lend(), right.0.lend()));
    }
    let count = entries.len();
    let map: Map<SqlK, SqlV> = entries.into_iter().collect();
    if map.entries().len() < count {
        return Err(BridgeError::new("the map", "has two keys that are one value in SQL"));
    }
    Ok(map)
}

macro_rules! maps {
    ($([$($generics:tt)*] $rust:ty, |$held:ident| $entries:expr, is_ordered = $is_ordered:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<SqlK: Value, SqlV: Value, $($generics)*> ToSql<Map<SqlK, SqlV>> for $rust
        where
            K: ToSql<SqlK>,
            V: ToSql<SqlV>,
        {
            fn to_sql(&self) -> Result<impl Lend<Value = Map<SqlK, SqlV>>, BridgeError> {
                let $held = self;
                map::<SqlK, SqlV, K, V>($entries, $is_ordered)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, SqlK: Value, SqlV: Value, $($generics)*> FromSql<'a, Map<SqlK, SqlV>> for $rust
        where
            K: FromSql<'a, SqlK>,
            V: FromSql<'a, SqlV>,
        {
            fn from_sql(map: &'a Map<SqlK, SqlV>) -> Result<Self, BridgeError> {
                let entries = map.entries().iter();
                entries.map(|(key, value)| Ok((K::from_sql(key.lend())?, V::from_sql(value.lend())?))).collect()
            }
        }
    )*};
}
maps! {
    [K: Eq + Hash, V, H: BuildHasher + Default] HashMap<K, V, H>, |map| map.iter(), is_ordered = false;
    [K: Ord, V] BTreeMap<K, V>, |map| map.iter(), is_ordered = true;
    [K: Value, V: Value] Map<K, V>, |map| map.entries().iter().map(|(key, value)| (key, value)), is_ordered = true;
}
