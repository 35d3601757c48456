//! JSON functions. The parser has turned their clauses into arguments: see `ast::Call`.

mod build;
mod query;

pub use build::member_text;
pub use query::is_json;

use super::signature::Entry;

pub(super) fn entries() -> Vec<Entry> {
    query::entries().into_iter().chain(build::entries()).collect()
}
