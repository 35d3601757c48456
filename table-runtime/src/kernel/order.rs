//! The orders of `ORDER BY`, as types.

use std::cmp::Ordering;
use std::marker::PhantomData;

use table_core::{Ref, Value, for_each_tuple};

/// A total order of sort keys. A tuple of them is one too.
pub trait Order: 'static {
    type Key: Value;

    fn compare(left: Ref<'_, Self::Key>, right: Ref<'_, Self::Key>) -> Ordering;
}

/// NULL comes first.
pub struct Ascending<V>(PhantomData<V>);

impl<V: Value> Order for Ascending<V> {
    type Key = V;

    #[inline(always)]
    fn compare(left: V::Ref<'_>, right: V::Ref<'_>) -> Ordering {
        V::order(left, right)
    }
}

/// NULL comes last.
pub struct Descending<V>(PhantomData<V>);

impl<V: Value> Order for Descending<V> {
    type Key = V;

    #[inline(always)]
    fn compare(left: V::Ref<'_>, right: V::Ref<'_>) -> Ordering {
        V::order(right, left)
    }
}

/// Moves NULL to the other end.
pub struct NullsOpposite<O>(PhantomData<O>);

impl<O: Order> Order for NullsOpposite<O> {
    type Key = O::Key;

    #[inline(always)]
    fn compare(left: Ref<'_, O::Key>, right: Ref<'_, O::Key>) -> Ordering {
        if O::Key::is_null(left) || O::Key::is_null(right) {
            O::compare(right, left)
        } else {
            O::compare(left, right)
        }
    }
}

macro_rules! tuple_order {
    ($($O:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<$($O: Order),*> Order for ($($O,)*) {
            type Key = ($($O::Key,)*);

            #[inline(always)]
            fn compare(left: Ref<'_, Self::Key>, right: Ref<'_, Self::Key>) -> Ordering {
                Ordering::Equal $(.then_with(|| $O::compare(left.$i, right.$i)))*
            }
        }
    };
}
for_each_tuple!(tuple_order);
