//! What kind of text a string is, by Java's rules. NULL and the empty string are of no kind.

use std::sync::LazyLock;

use table_core::parse;
use table_core::pattern::Regex;

const DIGITS_OF_LONG: usize = 19;

/// For rare texts. The classes of `char` would not do, as they are wider: `½` is numeric.
macro_rules! has_form {
    ($text:expr, $pattern:literal) => {{
        static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::java($pattern).ok());
        FORM.as_ref().is_some_and(|form| matches!(form.is_match($text), Ok(true)))
    }};
}

/// Java tests each UTF-16 unit, so a character that takes two is no letter and no digit.
pub fn is_letters(text: Option<&str>) -> bool {
    text.is_some_and(|text| match text.is_ascii() {
        true => !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic()),
        false => has_form!(text, r"^[\p{L}&&[\x00-\uFFFF]]+\z"),
    })
}

pub fn is_digits(text: Option<&str>) -> bool {
    text.is_some_and(|text| match text.is_ascii() {
        true => !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()),
        false => has_form!(text, r"^[\p{Nd}&&[\x00-\uFFFF]]+\z"),
    })
}

/// Whether Java reads it as a `long`, whose digits may be of any script, or as a `double`.
pub fn is_number(text: Option<&str>) -> bool {
    text.is_some_and(|text| {
        if !text.is_ascii() {
            let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
            is_digits(Some(digits)) && digits.chars().count() <= DIGITS_OF_LONG
        } else if text.contains(['x', 'X']) {
            has_form!(
                parse::trim(text),
                r"(?i)^[+-]?0x([\da-f]+\.?|[\da-f]*\.[\da-f]+)p[+-]?\d+[fd]?\z"
            )
        } else {
            parse::float::<f64>(text).is_some()
        }
    })
}
