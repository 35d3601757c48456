//! Typed expressions. Every cast and every step from `NOT NULL` to nullable is explicit in them.

mod condition;
mod display;
mod kernel;
mod literal;
mod logic;
mod successor;
mod symbol;
mod walk;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use condition::{Comparison, Test};
pub use kernel::{Argument, Call, Failure, Form, Kernel, Label, Setting, Site};
pub use literal::Literal;
pub use symbol::Symbol;
use table_core::{DataType, TypeKind};

/// One column of a job. Its number is unique there, so a column keeps its identity through every
/// operator that passes it on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId {
    pub number: u32,
    /// Only for people who read the plan or the generated code.
    pub name: Arc<str>,
}

pub type ColumnSet = BTreeSet<ColumnId>;

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub id: ColumnId,
    pub data_type: DataType,
}

impl Column {
    /// The same column, as it is read above an outer join.
    pub fn nullable_if(&self, nullable: bool) -> Self {
        let data_type =
            self.data_type.kind.clone().nullable_if(self.data_type.nullable || nullable);
        Self { id: self.id.clone(), data_type }
    }

    pub fn expr(&self) -> Expr {
        Expr { kind: ExprKind::Column(self.id.clone()), data_type: self.data_type.clone() }
    }
}

/// Hands out the numbers of new columns.
#[derive(Debug, Default)]
pub struct ColumnIds(u32);

impl ColumnIds {
    pub fn column(&mut self, name: &str, data_type: DataType) -> Column {
        self.0 += 1;
        Column { id: ColumnId { number: self.0, name: name.into() }, data_type }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub data_type: DataType,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ExprKind {
    Column(ColumnId),
    /// Of a nullable type only if it is NULL.
    Literal(Literal),
    /// The binding of this number and name.
    Parameter(usize, Arc<str>),
    /// A part that depends on no row, and is evaluated once. Only a physical plan has these.
    Constant(Box<Expr>),
    /// A `NOT NULL` value as a nullable one.
    Nullable(Box<Expr>),
    Call(Box<Call>),
    /// The operands are nullable exactly if the result is.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Conditions, which are `NOT NULL`, with their results. Then the result for all other rows.
    Case(Vec<(Expr, Expr)>, Box<Expr>),
    /// All operands but the last are nullable.
    Coalesce(Vec<Expr>),
    /// A `ROW` of these fields.
    Record(Vec<Expr>),
    /// Evaluates the first once, as the [`ExprKind::Operand`] of the second.
    With(Box<Expr>, Box<Expr>),
    /// The value of the innermost [`ExprKind::With`] or [`Argument::Lambda`].
    Operand,
}

impl Expr {
    pub fn new(kind: ExprKind, data_type: DataType) -> Self {
        Self { kind, data_type }
    }

    pub fn operand(data_type: DataType) -> Self {
        Self::new(ExprKind::Operand, data_type)
    }

    pub fn sql_type(&self) -> &TypeKind {
        &self.data_type.kind
    }

    pub fn is_nullable(&self) -> bool {
        self.data_type.nullable
    }

    pub fn as_column(&self) -> Option<&ColumnId> {
        match &self.kind {
            ExprKind::Column(id) => Some(id),
            ExprKind::Nullable(inner) => inner.as_column(),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Whether it is a call of this built-in function, and not of a user's that has the same name.
    pub fn is_call_of(&self, function: &str) -> bool {
        self.as_call().is_some_and(|Call { kernel, .. }| {
            matches!(&kernel.label, Label::Function(name) if name == function)
                && !matches!(kernel.form, Form::Bound(_))
        })
    }

    pub fn calls_user(&self) -> bool {
        self.contains(&|part| {
            part.as_call().is_some_and(|call| matches!(call.kernel.form, Form::Bound(_)))
        })
    }

    pub fn is_processing_time(&self) -> bool {
        self.is_call_of("PROCTIME")
    }

    /// Whether evaluating it twice costs no more than once.
    pub fn is_trivial(&self) -> bool {
        match &self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) | ExprKind::Parameter(..) => true,
            ExprKind::Nullable(inner) => inner.is_trivial(),
            _ => false,
        }
    }

    /// The same value under another type that has the same Rust form.
    pub fn retyped(self, kind: TypeKind) -> Self {
        let data_type = kind.clone().nullable_if(self.is_nullable());
        match self.kind {
            ExprKind::Nullable(inner) => inner.retyped(kind).nullable(),
            kind => Self { kind, data_type },
        }
    }

    pub fn nullable(self) -> Self {
        self.nullable_if(true)
    }

    pub fn nullable_if(self, nullable: bool) -> Self {
        if self.is_nullable() || !nullable {
            return self;
        }
        let data_type = self.sql_type().clone().nullable();
        Self::new(ExprKind::Nullable(self.into()), data_type)
    }

    /// The same value, but no longer a bare column, and so no time attribute.
    pub fn copied(self) -> Self {
        let data_type = self.data_type.clone();
        Self::new(ExprKind::Coalesce(vec![self]), data_type)
    }

    /// Lets `body` use this expression several times, while it is evaluated only once.
    pub fn shared<E>(self, body: impl FnOnce(Expr) -> Result<Expr, E>) -> Result<Expr, E> {
        if self.is_trivial() {
            return body(self);
        }
        let body = body(Self::operand(self.data_type.clone()))?;
        let data_type = body.data_type.clone();
        Ok(Self::new(ExprKind::With(self.into(), body.into()), data_type))
    }
}
