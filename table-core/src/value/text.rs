//! Text and binary strings as values.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;

use super::array::print_list;
use super::{Lend, PLACEHOLDER, Value};

macro_rules! string_value {
    ($owned:ty, $borrowed:ty, $print:expr $(, $java_hash:expr)?) => {
        impl Value for $owned {
            type Ref<'a> = &'a $borrowed;

            #[inline]
            fn reborrow<'short, 'long: 'short>(value: Self::Ref<'long>) -> Self::Ref<'short> {
                value
            }

            #[inline]
            fn own(value: &$borrowed) -> Self {
                value.to_owned()
            }

            #[inline]
            fn assign(&mut self, value: &$borrowed) {
                value.clone_into(self);
            }

            #[inline(always)]
            fn same(left: &$borrowed, right: &$borrowed) -> bool {
                left == right
            }

            #[inline]
            fn order(left: &$borrowed, right: &$borrowed) -> Ordering {
                left.cmp(right)
            }

            #[inline]
            fn has_placeholder(value: &$borrowed) -> bool {
                AsRef::<[u8]>::as_ref(value) == PLACEHOLDER.as_bytes()
            }

            #[inline(always)]
            fn hash_into(value: &$borrowed, hasher: &mut impl Hasher) {
                // The hashers that are used mix the length in.
                hasher.write(value.as_ref());
            }

            #[inline]
            fn store_ref(value: &$borrowed, _: super::Form, out: &mut Vec<u8>) {
                crate::persist::store_bytes(value.as_ref(), out);
            }

            fn print(value: &$borrowed, out: &mut dyn fmt::Write) -> fmt::Result {
                $print(value, out)
            }

            $(fn java_hash(value: &$borrowed) -> i32 {
                $java_hash(value)
            })?
        }

        string_value!(@lend $owned, $borrowed: $owned, &$borrowed, Cow<'_, $borrowed>);
    };
    (@lend $owned:ty, $borrowed:ty: $($holder:ty),*) => {$(
        impl Lend for $holder {
            type Value = $owned;

            #[inline]
            fn lend(&self) -> &$borrowed {
                self
            }

            #[inline]
            fn into_value(self) -> $owned {
                self.into()
            }
        }
    )*};
}
string_value!(String, str, super::print_display, java_string_hash);
string_value!(Vec<u8>, [u8], print_signed_bytes);

fn java_string_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

fn print_signed_bytes(bytes: &[u8], out: &mut dyn fmt::Write) -> fmt::Result {
    print_list(out, ["[", "]"], bytes, |byte, out| write!(out, "{}", byte.cast_signed()))
}
