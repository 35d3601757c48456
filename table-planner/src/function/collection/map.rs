//! The functions of maps.

use table_core::{DataType, Field, TypeKind};

use super::{ARRAY, MAP, element_type};
use crate::expr::{Argument, Expr, Kernel, Symbol};
use crate::function::invocation::Invocation;
use crate::function::signature::Entry;
use crate::function::unify_arguments;
use crate::types::parts;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new("CARDINALITY(map)", "the number of entries", &[MAP], |call| {
            Ok(call.call(Kernel::function(Symbol::CollectionEntryCount), TypeKind::Int))
        }),
        Entry::new("MAP_KEYS(map)", "the keys, as an array", &[MAP], |call| {
            Ok(as_array(Symbol::CollectionKeys, call, |key, _| key))
        }),
        Entry::new("MAP_VALUES(map)", "the values, as an array", &[MAP], |call| {
            Ok(as_array(Symbol::CollectionValues, call, |_, value| value))
        }),
        Entry::new("MAP_ENTRIES(map)", "an array of rows of `key` and `value`", &[MAP], |call| {
            Ok(as_array(Symbol::CollectionEntries, call, |key, value| {
                let field = |name: &str, data_type| Field::new(name, data_type);
                TypeKind::Row(vec![field("key", key), field("value", value)]).not_null()
            }))
        }),
        Entry::new(
            "MAP_FROM_ARRAYS(keys, values)",
            "a map from two arrays, which must be of one length",
            &[ARRAY, ARRAY],
            |call| {
                let part = |index: usize| element_type(call.arguments[index].sql_type()).into();
                let result = TypeKind::Map(part(0), part(1));
                Ok(call.call(Kernel::function(Symbol::CollectionZip).fallible().owned(), result))
            },
        ),
        Entry::new(
            "MAP_UNION(map, …)",
            "the entries of all; a key has its value from the last map that holds it",
            &[MAP],
            |call| {
                let maps = unify_arguments(call.arguments, "these maps", call.context)?;
                let result = maps[0].sql_type().clone();
                let maps = Argument::List(maps.into_iter().map(Argument::Strict).collect());
                Ok(Kernel::function(Symbol::CollectionMerge).owned().call([maps], result))
            },
        )
        .variadic(),
    ]
}

/// `element` gives the type of the array's elements from those of the keys and the values.
fn as_array(
    symbol: Symbol,
    call: Invocation<'_>,
    element: fn(DataType, DataType) -> DataType,
) -> Expr {
    let map = call.into_exprs().remove(0);
    let parts = parts(map.sql_type());
    let result = TypeKind::Array(element(parts[0].clone(), parts[1].clone()).into());
    Kernel::function(symbol).call([Argument::buffer(&result), map.into()], result)
}
