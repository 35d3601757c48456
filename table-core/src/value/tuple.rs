//! A row is a tuple of values. Rows wider than [`crate::MAX_TUPLE`] are tuples of tuples, which
//! print and compare as if they were flat.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::{Gap, Lend, Ref, Value};

/// Calls a macro once for each tuple width from 0 to [`crate::MAX_TUPLE`], with `T0 0, T1 1, …`.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!();
        $implement!(T0 0);
        $implement!(T0 0, T1 1);
        $implement!(T0 0, T1 1, T2 2);
        $implement!(T0 0, T1 1, T2 2, T3 3);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7, T8 8);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7, T8 8, T9 9);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7, T8 8, T9 9, T10 10);
        $implement!(T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7, T8 8, T9 9, T10 10, T11 11);
    };
}

macro_rules! tuple_value {
    ($($T:ident $i:tt),*) => {
        #[allow(clippy::unused_unit)]
        impl<$($T: Lend),*> Lend for ($($T,)*) {
            type Value = ($($T::Value,)*);

            #[inline]
            fn lend(&self) -> Ref<'_, Self::Value> {
                ($(self.$i.lend(),)*)
            }

            #[inline]
            fn into_value(self) -> Self::Value {
                ($(self.$i.into_value(),)*)
            }
        }

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($T: Value),*> Value for ($($T,)*) {
            type Ref<'a> = ($($T::Ref<'a>,)*);

            #[inline]
            fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
                ($($T::reborrow(value.$i),)*)
            }

            #[inline]
            fn own(value: Self::Ref<'_>) -> Self {
                ($($T::own(value.$i),)*)
            }

            #[inline]
            fn assign(&mut self, value: Self::Ref<'_>) {
                $(self.$i.assign(value.$i);)*
            }

            #[inline(always)]
            fn same(left: Self::Ref<'_>, right: Self::Ref<'_>) -> bool {
                true $(&& $T::same(left.$i, right.$i))*
            }

            #[inline]
            fn order(left: Self::Ref<'_>, right: Self::Ref<'_>) -> Ordering {
                Ordering::Equal $(.then_with(|| $T::order(left.$i, right.$i)))*
            }

            #[inline(always)]
            fn hash_into(value: Self::Ref<'_>, hasher: &mut impl Hasher) {
                $($T::hash_into(value.$i, hasher);)*
            }

            #[inline]
            fn has_placeholder(value: Self::Ref<'_>) -> bool {
                false $(|| $T::has_placeholder(value.$i))*
            }

            fn fill<'a>(given: Self::Ref<'a>, held: Self::Ref<'a>, gap: Gap) -> Self::Ref<'a> {
                ($($T::fill(given.$i, held.$i, gap),)*)
            }

            #[inline]
            fn store_ref(value: Self::Ref<'_>, form: super::Form, out: &mut Vec<u8>) {
                $($T::store_ref(value.$i, form, out);)*
            }

            fn print(value: Self::Ref<'_>, out: &mut dyn fmt::Write) -> fmt::Result {
                $(
                    if $i > 0 {
                        out.write_str(", ")?;
                    }
                    $T::print(value.$i, out)?;
                )*
                Ok(())
            }

            fn print_cells(value: Self::Ref<'_>, cells: &mut Vec<String>) {
                $($T::print_cells(value.$i, cells);)*
            }
        }
    };
}
for_each_tuple!(tuple_value);
