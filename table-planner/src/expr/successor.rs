//! An expression that computes something in a new way, and keeps the state of the old way.

use super::{Argument, Expr, Form, Kernel, Symbol};

const IN_PLACE_OF: Symbol = Symbol::SuccessorInPlaceOf;

impl Expr {
    /// This value, which checkpoints know as `former`. The code of `former` never runs.
    pub fn in_place_of(self, former: Self) -> Self {
        let kind = self.sql_type().clone();
        Kernel::function(IN_PLACE_OF).call([self.into(), Argument::Lambda(former)], kind)
    }

    /// The expression that checkpoints know this one as, if that is another.
    pub fn former(&self) -> Option<&Self> {
        let call = self.as_call().filter(|call| call.kernel.form == Form::Function(IN_PLACE_OF))?;
        match call.arguments.last()? {
            Argument::Lambda(former) => Some(former),
            _ => None,
        }
    }
}
