//! A reference or a smart pointer is what it points to.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use super::{BridgeError, FromSql, ToSql};
use crate::{Lend, Value};

macro_rules! read_through {
    ($($pointer:ty $(: $bound:path)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Value, T: ToSql<S> + ?Sized $(+ $bound)?> ToSql<S> for $pointer {
            #[inline]
            fn to_sql(&self) -> Result<impl Lend<Value = S>, BridgeError> {
                T::to_sql(self)
            }

            fn print_field(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                T::print_field(self, out)
            }
        }
    )*};
}
read_through!(&T, Box<T>, Rc<T>, Arc<T>, Cow<'_, T>: ToOwned);

macro_rules! owners {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, S: Value, T: FromSql<'a, S>> FromSql<'a, S> for $pointer<T> {
            #[inline]
            fn from_sql(value: S::Ref<'a>) -> Result<Self, BridgeError> {
                T::from_sql(value).map(Self::new)
            }
        }
    )*};
}
owners!(Box, Rc, Arc);

/// It comes back owned, as from serde, so that it can have any lifetime.
#[diagnostic::do_not_recommend]
impl<'a, S: Value, T: ToOwned<Owned: FromSql<'a, S>> + ?Sized> FromSql<'a, S> for Cow<'_, T> {
    #[inline]
    fn from_sql(value: S::Ref<'a>) -> Result<Self, BridgeError> {
        T::Owned::from_sql(value).map(Cow::Owned)
    }
}
