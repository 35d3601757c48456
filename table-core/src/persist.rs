//! Values and state as the bytes of a checkpoint. `docs/checkpoints.md` has the format.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::ops::Range;

pub use crate::shape::Shape;
use crate::{
    ChangeKind, Date, Decimal, IntervalMillis, IntervalMonths, Map, Record, Time, Timestamp,
    TimestampLtz, Value, for_each_tuple,
};

/// Something that its bytes alone can bring back.
#[doc(hidden)]
pub trait Persist: Sized {
    /// What [`Persist::store`] writes. A type in an operator's state must say.
    const SHAPE: Shape = Shape::Opaque;

    /// About how many bytes of memory it owns beyond its own size. It is quick however large the value is.
    #[inline]
    fn heap_size(&self) -> usize {
        0
    }

    fn store(&self, out: &mut Vec<u8>);

    /// Takes its bytes from the start of `saved`. `None` if they are not those of such a value.
    fn load(saved: &mut &[u8]) -> Option<Self>;
}

/// Something that is made from a plan, and then takes over what another like it has saved.
#[doc(hidden)]
pub trait State {
    /// What [`State::save`] writes.
    fn shape(&self) -> Shape {
        Shape::Opaque
    }

    fn save(&self, out: &mut Vec<u8>);

    #[must_use]
    fn restore(&mut self, saved: &mut &[u8]) -> Option<()>;
}

impl<T: Persist> State for T {
    #[inline]
    fn save(&self, out: &mut Vec<u8>) {
        self.store(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        T::load(saved).map(|value| *self = value)
    }
}

/// For the type of a field, which a macro cannot name.
pub const fn shape_of_field<Owner, T: Persist>(_field: fn(&Owner) -> &T) -> Shape {
    T::SHAPE
}

/// Implements [`Persist`] for structs, field by field. The order here is that of the format.
#[macro_export]
#[doc(hidden)]
macro_rules! persist {
    ($([$($generics:tt)*] $ty:ty { $($field:tt),* })*) => {$(
        impl<$($generics)*> $crate::persist::Persist for $ty {
            const SHAPE: $crate::persist::Shape = $crate::persist::Shape::Struct(&[
                $($crate::persist::shape_of_field(|own: &Self| &own.$field)),*
            ]);

            #[inline]
            fn heap_size(&self) -> usize {
                0 $(+ $crate::persist::Persist::heap_size(&self.$field))*
            }

            #[inline]
            #[allow(unused_variables)]
            fn store(&self, out: &mut Vec<u8>) {
                $($crate::persist::Persist::store(&self.$field, out);)*
            }

            #[inline]
            #[allow(unused_variables)]
            fn load(saved: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::persist::Persist::load(saved)?),* })
            }
        }
    )*};
}

/// Implements [`Persist`] for an enum, as the number of the variant and then its fields. The order
/// here is that of the format.
#[macro_export]
#[doc(hidden)]
macro_rules! persist_variants {
    ($ty:ident { $($variant:ident $(($($field:ident),*))?),* }) => {
        impl $crate::persist::Persist for $ty {
            fn store(&self, out: &mut Vec<u8>) {
                enum Number { $($variant),* }
                match self {$(
                    Self::$variant $(($($field),*))? => {
                        $crate::persist::Persist::store(&(Number::$variant as usize), out);
                        $($($crate::persist::Persist::store($field, out);)*)?
                    }
                )*}
            }

            fn load(saved: &mut &[u8]) -> Option<Self> {
                enum Number { $($variant),* }
                let number = <usize as $crate::persist::Persist>::load(saved)?;
                $(if number == Number::$variant as usize {
                    $($(let $field = $crate::persist::Persist::load(saved)?;)*)?
                    return Some(Self::$variant $(($($field),*))?);
                })*
                None
            }
        }
    };
}

/// Implements [`State`] for structs. After `but` come the fields that the plan gives or that are
/// only scratch, so a new field does not compile until it is put on one side.
#[macro_export]
#[doc(hidden)]
macro_rules! state {
    ($([$($generics:tt)*] $ty:ty { $($field:tt),* } $(but { $($other:tt),* })?)*) => {$(
        impl<$($generics)*> $crate::persist::State for $ty {
            #[allow(unused_variables)]
            fn save(&self, out: &mut Vec<u8>) {
                let Self { $($field: _,)* $($($other: _,)*)? } = self;
                $($crate::persist::State::save(&self.$field, out);)*
            }

            #[allow(unused_variables)]
            fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
                $($crate::persist::State::restore(&mut self.$field, saved)?;)*
                Some(())
            }
        }
    )*};
}

/// Stores a list as a `Vec` of its items is stored.
#[inline]
pub fn store_list<'a, T: Persist + 'a>(
    length: usize,
    items: impl IntoIterator<Item = &'a T>,
    out: &mut Vec<u8>,
) {
    length.store(out);
    items.into_iter().for_each(|item| item.store(out));
}

/// A longer list is measured by this many of its items.
const SAMPLE: usize = 8;

/// The [`Persist::heap_size`] of a list of `length` items that has room for `capacity`. It reads only
/// the first few of `sample`, since a job with a memory limit asks for it on every row.
#[inline]
pub fn heap_size_of_list<'a, T: Persist + 'a>(
    capacity: usize,
    length: usize,
    sample: impl Iterator<Item = &'a T>,
) -> usize {
    let (mut measured, mut size) = (0, 0);
    if const { std::mem::needs_drop::<T>() } {
        for item in sample {
            (measured, size) = (measured + 1, size + item.heap_size());
            if measured == SAMPLE {
                break;
            }
        }
    }
    capacity * size_of::<T>()
        + if measured < length { size / measured.max(1) * length } else { size }
}

/// The step that spreads a sample for [`heap_size_of_list`] over a whole list.
#[inline]
pub fn sampling_step(length: usize) -> usize {
    1 + length / (SAMPLE + 1)
}

pub fn store_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    bytes.len().store(out);
    out.extend_from_slice(bytes);
}

#[inline]
pub fn load_bytes<'a>(saved: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::load(saved)?;
    saved.split_off(..length)
}

#[inline]
pub fn load_text<'a>(saved: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(load_bytes(saved)?).ok()
}

macro_rules! unsigned {
    ($($ty:ty),*) => {$(
        impl Persist for $ty {
            const SHAPE: Shape = Shape::Integer(stringify!($ty));

            #[inline]
            fn store(&self, out: &mut Vec<u8>) {
                let mut rest = *self;
                while rest >= 0x80 {
                    out.push(rest as u8 | 0x80);
                    rest >>= 7;
                }
                out.push(rest as u8);
            }

            #[inline]
            fn load(saved: &mut &[u8]) -> Option<Self> {
                let mut value = 0;
                for shift in (0..Self::BITS).step_by(7) {
                    let byte = *saved.split_off_first()?;
                    value |= Self::from(byte & 0x7f) << shift;
                    if byte < 0x80 {
                        return Some(value);
                    }
                }
                None
            }
        }
    )*};
}
unsigned!(u64, u128);

/// Each is stored as another type is.
macro_rules! stored_as {
    ($([$($generics:tt)*] $ty:ty: $stored:ty, $shape:expr, |$value:ident| $store:expr, |$loaded:pat_param| $load:expr;)*) => {$(
        impl<$($generics)*> Persist for $ty {
            const SHAPE: Shape = $shape;

            #[inline]
            fn store(&self, out: &mut Vec<u8>) {
                let $value = self;
                <$stored>::store(&$store, out);
            }

            #[inline]
            fn load(saved: &mut &[u8]) -> Option<Self> {
                let $loaded = <$stored>::load(saved)?;
                $load
            }
        }
    )*};
}

stored_as! {
    [] bool: u64, Shape::Integer("bool"), |flag| u64::from(*flag), |number| (number < 2).then_some(number == 1);
    [] u32: u64, Shape::Integer("u32"), |number| u64::from(*number), |number| number.try_into().ok();
    [] usize: u64, Shape::Integer("u64"), |count| *count as u64, |count| Some(count.try_into().unwrap_or(usize::MAX));
    [] i64: u64, Shape::Integer("i64"), |n| (n << 1 ^ n >> 63).cast_unsigned(), |n| Some((n >> 1).cast_signed() ^ -(n & 1).cast_signed());
    [] i128: u128, Shape::Integer("i128"), |n| (n << 1 ^ n >> 127).cast_unsigned(), |n| Some((n >> 1).cast_signed() ^ -(n & 1).cast_signed());
    [] i8: i64, Shape::Integer("i8"), |number| i64::from(*number), |number| number.try_into().ok();
    [] i16: i64, Shape::Integer("i16"), |number| i64::from(*number), |number| number.try_into().ok();
    [] i32: i64, Shape::Integer("i32"), |number| i64::from(*number), |number| number.try_into().ok();
    [] Date: i32, Shape::Integer("date"), |date| date.epoch_days(), |days| Some(Self::from_epoch_days(days));
    [] Time: i64, Shape::Integer("time"), |time| time.nanos(), |nanos| Some(Self::from_nanos(nanos));
    [] Timestamp: (i64, u32), Shape::Struct(&[Shape::Integer("timestamp"), u32::SHAPE]), |at| (at.epoch_millis(), at.nanos_of_milli()), |(millis, nanos)| Some(Self::from_parts(millis, nanos));
    [] TimestampLtz: Timestamp, Shape::Struct(&[Shape::Integer("instant"), u32::SHAPE]), |at| at.to_utc(), |at| Some(at.and_utc());
    [] std::num::NonZeroUsize: usize, Shape::Integer("u64"), |count| count.get(), |count| Self::new(count);
    [] ChangeKind: usize, Shape::Integer("change"), |kind| *kind as usize, |number| ChangeKind::ALL.get(number).copied();
    [] Cell<bool>: bool, Shape::Integer("bool"), |flag| flag.get(), |flag| Some(flag.into());
    [T] PhantomData<T>: (), Shape::Struct(&[]), |_marker| (), |()| Some(PhantomData);
}

impl<const P: u8, const S: u8> Persist for Decimal<P, S> {
    const SHAPE: Shape = Shape::Decimal(P, S);

    #[inline]
    fn store(&self, out: &mut Vec<u8>) {
        self.unscaled().store(out);
    }

    #[inline]
    fn load(saved: &mut &[u8]) -> Option<Self> {
        Self::from_unscaled(i128::load(saved)?)
    }
}

persist! {
    [] IntervalMonths { 0 }
    [] IntervalMillis { 0 }
    [T: Persist] Record<T> { 0 }
    [T: Persist] Range<T> { start, end }
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Persist for $ty {
            const SHAPE: Shape = Shape::Float(size_of::<Self>());

            #[inline]
            fn store(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            #[inline]
            fn load(saved: &mut &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(saved.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}
floats!(f32, f64);

impl Persist for Vec<u8> {
    const SHAPE: Shape = Shape::Bytes;

    #[inline]
    fn heap_size(&self) -> usize {
        self.capacity()
    }

    fn store(&self, out: &mut Vec<u8>) {
        store_bytes(self, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        load_bytes(saved).map(<[u8]>::to_vec)
    }
}

impl Persist for String {
    const SHAPE: Shape = Shape::Text;

    #[inline]
    fn heap_size(&self) -> usize {
        self.capacity()
    }

    #[inline]
    fn store(&self, out: &mut Vec<u8>) {
        store_bytes(self.as_bytes(), out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        load_text(saved).map(Self::from)
    }
}

impl<T: Persist> Persist for Option<T> {
    const SHAPE: Shape = Shape::Option(&T::SHAPE);

    #[inline]
    fn heap_size(&self) -> usize {
        if let Some(value) = self { value.heap_size() } else { 0 }
    }

    #[inline]
    fn store(&self, out: &mut Vec<u8>) {
        self.is_some().store(out);
        self.iter().for_each(|value| value.store(out));
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        if bool::load(saved)? { T::load(saved).map(Some) } else { Some(None) }
    }
}

impl<T: Persist> Persist for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    #[inline]
    fn heap_size(&self) -> usize {
        heap_size_of_list(
            self.capacity(),
            self.len(),
            self.iter().step_by(sampling_step(self.len())),
        )
    }

    fn store(&self, out: &mut Vec<u8>) {
        store_list(self.len(), self, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let length = usize::load(saved)?;
        let mut items = Self::with_capacity(length.min(saved.len()));
        (0..length).try_for_each(|_| T::load(saved).map(|item| items.push(item)))?;
        Some(items)
    }
}

impl<T: Persist, const N: usize> Persist for [T; N] {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    #[inline]
    fn heap_size(&self) -> usize {
        heap_size_of_list(0, N, self.iter())
    }

    fn store(&self, out: &mut Vec<u8>) {
        store_list(N, self, out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Vec::load(saved)?.try_into().ok()
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $ty:ty: $item:ty = |$list:ident| $items:expr;)*) => {$(
        impl<$($generics)*> Persist for $ty {
            const SHAPE: Shape = Shape::List(&<$item>::SHAPE);

            #[inline]
            fn heap_size(&self) -> usize {
                let $list = self;
                heap_size_of_list($items.len(), $items.len(), $items.iter())
            }

            fn store(&self, out: &mut Vec<u8>) {
                let $list = self;
                store_list($items.len(), $items, out);
            }

            fn load(saved: &mut &[u8]) -> Option<Self> {
                Some(Vec::<$item>::load(saved)?.into_iter().collect())
            }
        }
    )*};
}

lists! {
    [T: Persist] VecDeque<T>: T = |list| list;
    [T: Persist + Ord] BTreeSet<T>: T = |set| set;
    [K: Value, V: Value] Map<K, V>: (K, V) = |map| map.entries();
}

impl<K: Persist + Ord, V: Persist> Persist for BTreeMap<K, V> {
    const SHAPE: Shape = Shape::List(&Shape::Struct(&[K::SHAPE, V::SHAPE]));

    #[inline]
    fn heap_size(&self) -> usize {
        // The nodes of a B-tree are about two thirds full.
        let room = self.len() * 3 / 2;
        heap_size_of_list(room, self.len(), self.keys())
            + heap_size_of_list(room, self.len(), self.values())
    }

    fn store(&self, out: &mut Vec<u8>) {
        self.len().store(out);
        for (key, value) in self {
            key.store(out);
            value.store(out);
        }
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let mut map = Self::new();
        for _ in 0..usize::load(saved)? {
            map.insert(K::load(saved)?, V::load(saved)?);
        }
        Some(map)
    }
}

macro_rules! tuple_persist {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<$($T: Persist),*> Persist for ($($T,)*) {
            const SHAPE: Shape = Shape::Tuple(&[$($T::SHAPE),*]);

            #[inline]
            fn heap_size(&self) -> usize {
                0 $(+ self.$i.heap_size())*
            }

            #[inline]
            fn store(&self, out: &mut Vec<u8>) {
                $(self.$i.store(out);)*
            }

            #[inline]
            fn load(saved: &mut &[u8]) -> Option<Self> {
                Some(($($T::load(saved)?,)*))
            }
        }
    };
}
for_each_tuple!(tuple_persist);
