//! `IS JSON`, `JSON_EXISTS`, `JSON_VALUE` and `JSON_QUERY`.

use table_core::Value;

use super::document::{Json, Kind};
use super::find::{Finder, Found, Miss};
use super::text::unescaped;
use super::write::{write_list, write_value};
use crate::kernel::{Fault, fill};

pub fn is_value(text: Option<&str>) -> bool {
    text.and_then(Json::parse).is_some()
}

pub fn is_scalar(text: Option<&str>) -> bool {
    text.and_then(Json::parse).is_some_and(Json::is_scalar)
}

pub fn is_array(text: Option<&str>) -> bool {
    text.and_then(Json::parse).is_some_and(|value| value.kind() == Kind::Array)
}

pub fn is_object(text: Option<&str>) -> bool {
    text.and_then(Json::parse).is_some_and(|value| value.kind() == Kind::Object)
}

/// Which of `ON EMPTY` and `ON ERROR` say `ERROR`.
#[derive(Debug, Clone, Copy)]
pub struct Fails {
    on_empty: bool,
    on_error: bool,
}

impl Fails {
    pub fn new(on_empty: bool, on_error: bool) -> Self {
        Self { on_empty, on_error }
    }

    /// What the clauses make of a miss.
    fn settle<T>(
        self,
        miss: Miss<'_>,
        document: &str,
        if_empty: T,
        if_error: T,
    ) -> Result<T, Fault> {
        match miss {
            Miss::Empty if self.on_empty => Err(Fault::of_text(document, "gives an empty result")),
            Miss::Empty => Ok(if_empty),
            Miss::Error(cause) if self.on_error => Err(Fault::of_text(document, cause)),
            Miss::Path(error) if self.on_error => Err(Fault::new(error.to_string())),
            Miss::Error(_) | Miss::Path(_) => Ok(if_error),
            Miss::Fatal(fault) => Err(fault),
        }
    }
}

pub fn exists(
    finder: &mut Finder,
    document: &str,
    path: &str,
    fails: Fails,
    if_error: Option<bool>,
) -> Result<Option<bool>, Fault> {
    match finder.find(document, path) {
        Ok(_) => Ok(Some(true)),
        Err(miss) => fails.settle(miss, document, Some(false), if_error),
    }
}

/// A type that may follow the `RETURNING` of `JSON_VALUE`.
pub trait Returned: Value {
    const NAME: &'static str;

    /// `scalar` is valid JSON.
    fn read<'a>(buffer: &'a mut String, scalar: &'a str) -> Option<Self::Ref<'a>>;
}

impl Returned for String {
    const NAME: &'static str = "STRING";

    fn read<'a>(buffer: &'a mut String, scalar: &'a str) -> Option<&'a str> {
        Some(as_text(buffer, Json(scalar)))
    }
}

macro_rules! parsed {
    ($($type:ty: $name:literal),*) => {$(
        impl Returned for $type {
            const NAME: &'static str = $name;

            fn read<'a>(_: &'a mut String, scalar: &'a str) -> Option<Self> {
                scalar.parse().ok()
            }
        }
    )*};
}

parsed!(bool: "BOOLEAN", i32: "INT");

impl Returned for f64 {
    const NAME: &'static str = "DOUBLE";

    /// JSON has no infinity, so one stands for a number that is too large.
    fn read<'a>(_: &'a mut String, scalar: &'a str) -> Option<Self> {
        scalar.parse().ok().filter(|number: &Self| number.is_finite())
    }
}

/// A string without its quotes, or the JSON of any other value.
fn as_text<'a>(buffer: &'a mut String, value: Json<'a>) -> &'a str {
    match value.kind() {
        Kind::Text => unescaped(buffer, value.inside()).unwrap_or_default(),
        _ => fill(buffer, |out| write_value(value, out)),
    }
}

/// A scalar of another type than `T` gives what `ON ERROR` says, also on a `lax` path.
pub fn value<'a, T: Returned>(
    buffer: &'a mut String,
    finder: &'a mut Finder,
    document: &'a str,
    path: &str,
    fails: Fails,
    if_empty: Option<T::Ref<'a>>,
    if_error: Option<T::Ref<'a>>,
) -> Result<Option<T::Ref<'a>>, Fault> {
    let miss = match finder.find(document, path) {
        Ok(Found { value, .. }) if value.is_scalar() => {
            return match T::read(buffer, value.0) {
                None if fails.on_error => Err(Fault::of_text(
                    value.0,
                    format_args!("is JSON of another type than {}", T::NAME),
                )),
                read => Ok(read.or(if_error)),
            };
        }
        Ok(found) => Miss::of_mode(found.is_lax, "has an array or an object at the path"),
        Err(miss) => miss,
    };
    fails.settle(miss, document, if_empty, if_error)
}

/// When `JSON_QUERY` puts its result in an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Never,
    UnlessArray,
    Always,
}

impl Wrapper {
    /// The value, and whether it is wrapped.
    fn apply(self, Found { value, is_lax }: Found<'_>) -> Result<(Json<'_>, bool), Miss<'_>> {
        match self {
            Self::Never if value.is_scalar() => {
                Err(Miss::of_mode(is_lax, "has a scalar at the path"))
            }
            Self::Never => Ok((value, false)),
            Self::UnlessArray => Ok((value, value.kind() != Kind::Array)),
            Self::Always => Ok((value, true)),
        }
    }
}

pub fn query<'a>(
    buffer: &'a mut String,
    finder: &mut Finder,
    document: &str,
    path: &str,
    (wrapper, fails): (Wrapper, Fails),
    if_empty: Option<&'a str>,
    if_error: Option<&'a str>,
) -> Result<Option<&'a str>, Fault> {
    match finder.find(document, path).and_then(|found| wrapper.apply(found)) {
        Ok((value, false)) => Ok(Some(fill(buffer, |out| write_value(value, out)))),
        Ok((value, true)) => {
            Ok(Some(fill(buffer, |out| write_list(['[', ']'], [value], out, write_value))))
        }
        Err(miss) => fails.settle(miss, document, if_empty, if_error),
    }
}

/// `JSON_QUERY(… RETURNING ARRAY<STRING>)`. The fallbacks are those of [`query`]: `[]` or NULL.
pub fn query_array(
    buffer: &mut String,
    finder: &mut Finder,
    document: &str,
    path: &str,
    (wrapper, fails): (Wrapper, Fails),
    if_empty: Option<&str>,
    if_error: Option<&str>,
) -> Result<Option<Vec<Option<String>>>, Fault> {
    let mut element =
        |value: Json<'_>| (value.kind() != Kind::Null).then(|| as_text(buffer, value).to_owned());
    let miss = match finder.find(document, path).and_then(|found| wrapper.apply(found)) {
        Ok((value, true)) => return Ok(Some(vec![element(value)])),
        Ok((value, false)) if value.kind() == Kind::Array => {
            return Ok(Some(value.children().map(element).collect()));
        }
        Ok(_) => Miss::Error("has an object at the path"),
        Err(miss) => miss,
    };
    Ok(fails.settle(miss, document, if_empty, if_error)?.map(|_| Vec::new()))
}
