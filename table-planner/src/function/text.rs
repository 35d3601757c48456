//! Functions of text.

use table_core::TypeKind;

use super::catalog::Accepts::Text;
use super::catalog::Entry;
use crate::expr::Kernel;

pub(super) fn entries() -> Vec<Entry> {
    vec![Entry::new("REPLACE(text, old, new)", &[Text, Text, Text], |call| {
        Ok(call.call(Kernel::function("text::replace").buffered(), TypeKind::STRING))
    })]
}
