//! A row with its texts taken out, so that state can hold them all in one allocation.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroUsize;

use super::texts::{SomeTexts, Texts};
use super::{Lend, Ref, Value};
use crate::persist::{Persist, load_text};
use crate::{Map, Record, for_each_tuple};

#[doc(hidden)]
pub trait Pack: Lend {
    /// The value with a length in the place of each text.
    type Slim: Persist + Send + 'static;

    /// What holds its texts, or `Otherwise` if it has none.
    type Texts<Otherwise: Texts>: Texts;

    const HAS_TEXT: bool = false;

    /// The bytes that [`Pack::pack`] adds.
    #[inline(always)]
    fn text_length(_value: Ref<'_, Self::Value>) -> usize {
        0
    }

    fn pack(value: Ref<'_, Self::Value>, texts: &mut impl FnMut(&str)) -> Self::Slim;

    /// Packs a stored value, without making an owned one first.
    #[inline]
    fn load_packed(saved: &mut &[u8], texts: &mut impl FnMut(&str)) -> Option<Self::Slim> {
        Self::Value::load(saved).map(|value| Self::pack(value.lend(), texts))
    }

    /// The sum of the hashes of the columns whose bits are set. It shifts one bit out for each column.
    /// Neither the order of the columns nor their nullability has a share in it.
    #[inline(always)]
    fn scatter(value: Ref<'_, Self::Value>, chosen: &mut u64, hashes: &impl BuildHasher) -> u64 {
        if std::mem::replace(chosen, *chosen >> 1) & 1 == 0 {
            return 0;
        }
        let mut hasher = hashes.build_hasher();
        Self::Value::hash_into(value, &mut hasher);
        hasher.finish()
    }

    /// Takes its texts from the start of `texts`.
    fn unpack<'a>(slim: &'a Self::Slim, texts: &mut &'a str) -> Ref<'a, Self::Value>;
}

/// For the values that are held as they are.
macro_rules! unpacked {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> $crate::Pack for $ty {
            type Slim = Self;
            type Texts<Otherwise: $crate::Texts> = Otherwise;

            #[inline(always)]
            fn pack(value: $crate::Ref<'_, Self>, _: &mut impl FnMut(&str)) -> Self {
                <Self as $crate::Value>::own(value)
            }

            #[inline(always)]
            fn unpack<'a>(slim: &'a Self, _: &mut &'a str) -> $crate::Ref<'a, Self> {
                $crate::Lend::lend(slim)
            }
        }
    )*};
}
pub(crate) use unpacked;

unpacked!([] f32, [] f64, [] Vec<u8>, [V: Value] Vec<V>, [K: Value, V: Value] Map<K, V>);

impl Pack for String {
    /// One more than the length, so that an `Option` takes no room.
    type Slim = NonZeroUsize;
    type Texts<Otherwise: Texts> = SomeTexts;

    const HAS_TEXT: bool = true;

    #[inline(always)]
    fn text_length(text: &str) -> usize {
        text.len()
    }

    #[inline(always)]
    fn pack(text: &str, texts: &mut impl FnMut(&str)) -> NonZeroUsize {
        texts(text);
        NonZeroUsize::MIN.saturating_add(text.len())
    }

    #[inline]
    fn load_packed(saved: &mut &[u8], texts: &mut impl FnMut(&str)) -> Option<NonZeroUsize> {
        Some(Self::pack(load_text(saved)?, texts))
    }

    #[inline(always)]
    fn unpack<'a>(slim: &NonZeroUsize, texts: &mut &'a str) -> &'a str {
        let text;
        (text, *texts) = texts.split_at(slim.get() - 1);
        text
    }
}

impl<V: Value> Pack for Option<V> {
    type Slim = Option<V::Slim>;
    type Texts<Otherwise: Texts> = V::Texts<Otherwise>;

    const HAS_TEXT: bool = V::HAS_TEXT;

    #[inline(always)]
    fn text_length(value: Ref<'_, Self>) -> usize {
        value.map_or(0, V::text_length)
    }

    #[inline(always)]
    fn pack(value: Ref<'_, Self>, texts: &mut impl FnMut(&str)) -> Self::Slim {
        Some(V::pack(value?, texts))
    }

    #[inline]
    fn load_packed(saved: &mut &[u8], texts: &mut impl FnMut(&str)) -> Option<Self::Slim> {
        if bool::load(saved)? { V::load_packed(saved, texts).map(Some) } else { Some(None) }
    }

    #[inline(always)]
    fn unpack<'a>(slim: &'a Self::Slim, texts: &mut &'a str) -> Ref<'a, Self> {
        Some(V::unpack(slim.as_ref()?, texts))
    }
}

impl<T: Value> Pack for Record<T> {
    type Slim = T::Slim;
    type Texts<Otherwise: Texts> = T::Texts<Otherwise>;

    const HAS_TEXT: bool = T::HAS_TEXT;

    #[inline(always)]
    fn text_length(value: Ref<'_, Self>) -> usize {
        T::text_length(value.0)
    }

    #[inline(always)]
    fn pack(value: Ref<'_, Self>, texts: &mut impl FnMut(&str)) -> T::Slim {
        T::pack(value.0, texts)
    }

    #[inline(always)]
    fn unpack<'a>(slim: &'a T::Slim, texts: &mut &'a str) -> Ref<'a, Self> {
        Record(T::unpack(slim, texts))
    }
}

macro_rules! texts_of {
    ($last:ident) => { $last };
    ($first:ident $($rest:ident)+) => { $first::Texts<texts_of!($($rest)+)> };
}

macro_rules! tuple_pack {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($T: Value),*> Pack for ($($T,)*) {
            type Slim = ($($T::Slim,)*);
            type Texts<Otherwise: Texts> = texts_of!($($T)* Otherwise);

            const HAS_TEXT: bool = false $(|| $T::HAS_TEXT)*;

            #[inline(always)]
            fn scatter(value: Ref<'_, Self>, chosen: &mut u64, hashes: &impl BuildHasher) -> u64 {
                0_u64 $(.wrapping_add($T::scatter(value.$i, chosen, hashes)))*
            }

            #[inline(always)]
            fn text_length(value: Ref<'_, Self>) -> usize {
                0 $(+ $T::text_length(value.$i))*
            }

            #[inline(always)]
            fn pack(value: Ref<'_, Self>, texts: &mut impl FnMut(&str)) -> Self::Slim {
                ($($T::pack(value.$i, texts),)*)
            }

            #[inline]
            fn load_packed(saved: &mut &[u8], texts: &mut impl FnMut(&str)) -> Option<Self::Slim> {
                Some(($($T::load_packed(saved, texts)?,)*))
            }

            #[inline(always)]
            fn unpack<'a>(slim: &'a Self::Slim, texts: &mut &'a str) -> Ref<'a, Self> {
                ($($T::unpack(&slim.$i, texts),)*)
            }
        }
    };
}

for_each_tuple!(tuple_pack);
