//! Rust's strings, and `char`, as `STRING`.

use super::{BridgeError, ToSql, bridge, made_from, parsed};
use crate::Lend;

bridge!(String as String, |text| Ok(text.as_str()), |text| Ok(text.into()));
bridge!(char as String, |letter| Ok(letter.to_string()), |text| parsed(text, "single character"));

#[diagnostic::do_not_recommend]
impl ToSql<String> for str {
    #[inline]
    fn to_sql(&self) -> Result<impl Lend<Value = String>, BridgeError> {
        Ok(self)
    }
}

made_from!(String: &'a str, Box<str>, std::rc::Rc<str>, std::sync::Arc<str>);
