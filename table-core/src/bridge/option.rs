//! `Option` is a nullable column.

use std::fmt;

use super::{BridgeError, FromSql, ToSql};
use crate::{Lend, Value};

impl<S: Value, T: ToSql<S>> ToSql<Option<S>> for Option<T> {
    #[inline]
    fn to_sql(&self) -> Result<impl Lend<Value = Option<S>>, BridgeError> {
        self.as_ref().map(T::to_sql).transpose()
    }

    #[inline]
    fn to_written_sql(&self) -> Result<impl Lend<Value = Option<S>>, BridgeError> {
        self.as_ref().map(T::to_written_sql).transpose()
    }

    fn print_field(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        match self {
            Some(value) => value.print_field(out),
            None => out.write_str("null"),
        }
    }
}

impl<'a, S: Value, T: FromSql<'a, S>> FromSql<'a, Option<S>> for Option<T> {
    #[inline]
    fn from_sql(value: Option<S::Ref<'a>>) -> Result<Self, BridgeError> {
        value.map(T::from_sql).transpose()
    }
}
