//! What a map holds for a key, and what a function returns for it.

use std::sync::Arc;

use crate::Result;
use crate::api::source::input_error;

/// The rows of one key.
pub trait Found<T> {
    fn rows(&self) -> &[T];
}

/// The rows of one key, or an error.
pub trait Outcome<T> {
    fn into_found(self) -> Result<impl Found<T>>;
}

macro_rules! found {
    ($($holder:ty => $rows:expr;)*) => {$(
        impl<T> Found<T> for $holder {
            #[inline]
            fn rows(&self) -> &[T] {
                let rows: fn(&Self) -> &[T] = $rows;
                rows(self)
            }
        }

        impl<T> Outcome<T> for $holder {
            fn into_found(self) -> Result<impl Found<T>> {
                Ok(self)
            }
        }

        impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> Outcome<T> for Result<$holder, E> {
            fn into_found(self) -> Result<impl Found<T>> {
                self.map_err(|error| input_error(error.into()))
            }
        }
    )*};
}
found! {
    T => std::slice::from_ref;
    &T => |row| std::slice::from_ref(*row);
    Arc<T> => |row| std::slice::from_ref(&**row);
    Vec<T> => Vec::as_slice;
    Option<T> => Option::as_slice;
    Option<&T> => |row| row.map_or(&[], std::slice::from_ref);
    Option<Arc<T>> => |row| row.as_deref().map_or(&[], std::slice::from_ref);
}
