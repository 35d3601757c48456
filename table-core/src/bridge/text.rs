//! Rust's strings, and `char`, as `STRING`.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::{BridgeError, FromSql, ToSql, bridge};
use crate::Lend;

macro_rules! strings {
    ($($rust:ty),*) => {$(
        bridge!($rust as String, |text| Ok::<&str, _>(text), |text| Ok(text.into()));
    )*};
}
strings!(String, Box<str>, Rc<str>, Arc<str>);

macro_rules! borrowed_strings {
    ($($rust:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a> ToSql<String> for $rust {
            #[inline]
            fn to_sql(&self) -> Result<impl Lend<Value = String>, BridgeError> {
                Ok::<&str, _>(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a> FromSql<'a, String> for $rust {
            #[inline]
            fn from_sql(text: &'a str) -> Result<Self, BridgeError> {
                Ok(text.into())
            }
        }
    )*};
}
borrowed_strings!(&'a str, Cow<'a, str>);

bridge!(char as String, |letter| Ok(letter.to_string()), |text| text
    .parse()
    .map_err(|_| BridgeError::new(format_args!("{text:?}"), "is not one character")));
