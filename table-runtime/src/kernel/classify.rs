//! What kind of text a string is. NULL and the empty string are of no kind.

use table_core::parse;

pub fn is_letters(text: Option<&str>) -> bool {
    text.is_some_and(parse::is_letters)
}

pub fn is_digits(text: Option<&str>) -> bool {
    text.is_some_and(parse::is_digits)
}

pub fn is_number(text: Option<&str>) -> bool {
    text.and_then(parse::float::<f64>).is_some()
}
