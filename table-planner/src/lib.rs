//! The SQL parser and planner of typed-table: text and schemas in, physical plans or errors out.

mod bind;
pub mod bindings;
mod catalog;
mod connector;
pub mod diagnostic;
pub mod expr;
pub mod function;
mod logical;
pub mod physical;
mod rules;
pub mod rust;
mod script;
mod settings;
pub mod source;
pub mod syntax;
pub mod types;

use bindings::Bindings;
use diagnostic::Diagnostic;
pub use script::{Compiled, Edited};
use source::Source;

/// The planner recurses over trees that the limits in [`syntax`] keep to a few thousand levels.
/// Its stack holds those even in a debug build, whatever thread the compiler calls it on.
const STACK_BYTES: usize = 256 << 20;

/// Plans a query or a script. Independent mistakes are all reported.
pub fn compile(source: &Source, bindings: &Bindings) -> Result<Compiled, Vec<Diagnostic>> {
    let plan = || script::compile(source, bindings);
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, plan) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => plan(),
        }
    })
}
