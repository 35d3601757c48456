//! Calls of the runtime's kernels, and of Rust's own operators.

use table_core::TypeKind;

use super::{Comparison, Expr, ExprKind, Symbol, Test};
use crate::diagnostic::Span;
use crate::rust::RustType;

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub kernel: Kernel,
    pub arguments: Vec<Argument>,
    pub site: Site,
}

/// Where a call is written. It has no part in whether two expressions are equal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Site(pub Span);

impl PartialEq for Site {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// How to call a kernel, and what it returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernel {
    pub form: Form,
    pub generics: Vec<RustType>,
    /// How many `Option`s are around the result. Two are flattened into one.
    pub options: u8,
    pub failure: Failure,
    /// Whether the result must be kept somewhere before it can be borrowed.
    pub is_owned: bool,
    /// Whether equal arguments can give different results.
    pub is_volatile: bool,
    /// Whether a reused `String` is passed before the arguments.
    pub is_buffered: bool,
    pub label: Label,
    /// The kernel that takes its place in the finished plan, unless overflow is to be as in Flink.
    pub checked: Option<Box<Kernel>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Function(Symbol),
    /// A method of the first argument.
    Method(Symbol),
    Infix(&'static str),
    Prefix(&'static str),
    /// Rust's `as`, to the type of the result.
    As,
    /// The field of a `ROW` that these tuple indices lead to.
    Field(Vec<usize>),
    /// The job's use of a user's function that has this number.
    Bound(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Never,
    /// It returns a `Result` whose fault is still to be given its place in the SQL.
    Faults,
    /// It returns the errors of its lambda, which have their place.
    Propagates,
    /// It returns a `Result` whose error becomes NULL.
    Caught,
}

/// How a call is shown in a plan. Rules know casts and conditions by it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Label {
    /// As its first argument alone.
    Hidden,
    Function(String),
    Infix(&'static str),
    Prefix(&'static str),
    Postfix(String),
    Cast,
    Comparison(Comparison),
    Test(Test),
    Not,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    /// If it is NULL, so is the result, and the kernel is not called.
    Strict(Expr),
    /// Passed as it is: in an `Option` if it is nullable.
    Raw(Expr),
    /// A slice of arguments.
    List(Vec<Argument>),
    Setting(Setting),
    /// Something that the kernel keeps from row to row, such as a compiled pattern.
    State(RustType, Setting),
    /// A closure from an [`ExprKind::Operand`] to the owned value of this expression.
    Lambda(Expr),
}

/// An argument that depends on no row.
#[derive(Debug, Clone, PartialEq)]
pub enum Setting {
    Integer(i64),
    Boolean(bool),
    Text(String),
    /// The text of an error, which has no share in the identity of state.
    Message(String),
    Constant(Symbol),
    Call(Symbol, Vec<Setting>),
    Tuple(Vec<Setting>),
    Slice(Vec<Setting>),
    /// The time zone of this name.
    Zone(String),
    /// The job's processing time.
    Now,
    /// The default of its type.
    Default,
}

impl Argument {
    /// Something that a kernel keeps from row to row, and that starts as its default.
    pub fn state(rust_type: RustType) -> Self {
        Self::State(rust_type, Setting::Default)
    }

    /// A value that a kernel fills anew for each row.
    pub fn buffer(kind: &TypeKind) -> Self {
        Self::state(RustType::Value(kind.clone().not_null()))
    }

    pub fn zone(name: &str) -> Self {
        Self::State(RustType::plain("Zone"), Setting::Zone(name.to_owned()))
    }

    /// The job's processing time.
    pub fn now() -> Self {
        Self::State(RustType::plain("time::Now"), Setting::Now)
    }

    pub fn constant(symbol: Symbol) -> Self {
        Self::Setting(Setting::Constant(symbol))
    }

    pub fn number(number: impl Into<i64>) -> Self {
        Self::Setting(Setting::Integer(number.into()))
    }

    /// Whether `test` holds for a value whose NULL skips the call.
    pub fn any_strict(&self, test: impl Fn(&Expr) -> bool + Copy) -> bool {
        match self {
            Self::Strict(value) => test(value),
            Self::List(items) => items.iter().any(|item| item.any_strict(test)),
            _ => false,
        }
    }
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Self {
        Self::Strict(value)
    }
}

impl Kernel {
    pub fn new(form: Form) -> Self {
        Self {
            form,
            generics: Vec::new(),
            options: 0,
            failure: Failure::Never,
            is_owned: false,
            is_volatile: false,
            is_buffered: false,
            label: Label::Hidden,
            checked: None,
        }
    }

    pub fn function(symbol: Symbol) -> Self {
        Self::new(Form::Function(symbol))
    }

    pub fn method(symbol: Symbol) -> Self {
        Self::new(Form::Method(symbol))
    }

    pub fn generic(mut self, argument: RustType) -> Self {
        self.generics.push(argument);
        self
    }

    /// Passes the precision and scale of a `DECIMAL` as generic arguments.
    pub fn sized_as(self, kind: &TypeKind) -> Self {
        match *kind {
            TypeKind::Decimal { precision, scale }
            | TypeKind::PlainDecimal { precision, scale, .. } => self
                .generic(RustType::Number(precision.into()))
                .generic(RustType::Number(scale.into())),
            _ => self,
        }
    }

    pub fn optional(self) -> Self {
        self.optional_if(true)
    }

    pub fn optional_if(self, is_optional: bool) -> Self {
        Self { options: self.options + u8::from(is_optional), ..self }
    }

    pub fn fallible(self) -> Self {
        self.failing(Failure::Faults)
    }

    pub fn failing(self, failure: Failure) -> Self {
        Self { failure, ..self }
    }

    /// Names the kernel that takes the same arguments, and fails where this one overflows.
    pub fn checked_by(self, checked: Self) -> Self {
        Self { checked: Some(checked.fallible().into()), ..self }
    }

    /// As [`Kernel::checked_by`], for a function with the same generic arguments.
    pub fn checked(self, symbol: Symbol) -> Self {
        let checked = Self { generics: self.generics.clone(), ..Self::function(symbol) };
        self.checked_by(checked)
    }

    pub fn owned(self) -> Self {
        Self { is_owned: true, ..self }
    }

    pub fn volatile(self) -> Self {
        Self { is_volatile: true, ..self }
    }

    pub fn buffered(self) -> Self {
        Self { is_buffered: true, ..self }
    }

    pub fn labelled(self, label: Label) -> Self {
        Self { label, ..self }
    }

    /// Has a plan show it as a call of this function.
    pub fn named(self, name: impl Into<String>) -> Self {
        self.labelled(Label::Function(name.into()))
    }

    /// Whether the Rust result is an `Option`, once any error is dealt with.
    pub fn gives_option(&self) -> bool {
        self.options > 0 || self.failure == Failure::Caught
    }

    /// Whether its error ends the function that calls it.
    pub fn returns_early(&self) -> bool {
        matches!(self.failure, Failure::Faults | Failure::Propagates)
    }

    /// A call that cannot fail, and so needs no place.
    pub fn call<A: Into<Argument>>(
        self,
        arguments: impl IntoIterator<Item = A>,
        result: TypeKind,
    ) -> Expr {
        self.call_at(Span::default(), arguments, result)
    }

    pub fn call_at<A: Into<Argument>>(
        self,
        span: Span,
        arguments: impl IntoIterator<Item = A>,
        result: TypeKind,
    ) -> Expr {
        let arguments: Vec<Argument> = arguments.into_iter().map(Into::into).collect();
        if arguments.iter().any(|argument| argument.any_strict(Expr::is_null_literal)) {
            return Expr::null(result);
        }
        let nullable = self.gives_option()
            || arguments.iter().any(|argument| argument.any_strict(Expr::is_nullable));
        let call = Call { kernel: self, arguments, site: Site(span) };
        Expr::new(ExprKind::Call(call.into()), result.nullable_if(nullable))
    }
}
