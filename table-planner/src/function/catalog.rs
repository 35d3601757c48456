//! The scalar functions by name. A function is one entry here, plus its kernel in the runtime.

use std::sync::LazyLock;

use table_core::TypeKind;

use super::cast::cast;
use super::{Context, Operand, conditional, text};
use crate::diagnostic::{Diagnostic, Result, Span, counted};
use crate::expr::{Argument, Expr, ExprKind, Kernel, Label};

static CATALOG: LazyLock<Vec<Entry>> =
    LazyLock::new(|| [conditional::entries(), text::entries()].into_iter().flatten().collect());

/// One signature of a function. A name may have several, of which the first that fits is taken.
pub(super) struct Entry {
    /// The call as the manual shows it, which starts with the function's name.
    usage: &'static str,
    parameters: &'static [Accepts],
    /// Whether the last parameter stands for one or more arguments.
    is_variadic: bool,
    build: Box<dyn Fn(Invocation<'_>) -> Result<Expr> + Send + Sync>,
}

/// What a parameter takes, and what its argument is cast to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Accepts {
    Any,
    Text,
}

impl Accepts {
    /// The type that an argument of the type `given` is passed as, if it is accepted.
    fn passed_type(self, given: &TypeKind) -> Option<TypeKind> {
        match self {
            Self::Any => Some(given.clone()),
            Self::Text if *given == TypeKind::Null => Some(TypeKind::STRING),
            Self::Text => given.is_text().then(|| given.clone()),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Text => "a string",
        }
    }
}

/// A call whose arguments suit its entry.
pub struct Invocation<'a> {
    pub arguments: Vec<Operand>,
    pub context: Context<'a>,
}

impl Invocation<'_> {
    /// Calls a kernel with the arguments as they are.
    pub(super) fn call(self, kernel: Kernel, result: TypeKind) -> Expr {
        let arguments = self.arguments.into_iter().map(|operand| Argument::Strict(operand.expr));
        kernel.call_at(self.context.span, arguments, result)
    }
}

impl Entry {
    pub fn new(
        usage: &'static str,
        parameters: &'static [Accepts],
        build: impl Fn(Invocation<'_>) -> Result<Expr> + Send + Sync + 'static,
    ) -> Self {
        Self { usage, parameters, is_variadic: false, build: Box::new(build) }
    }

    pub fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or(self.usage)
    }

    fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (self.is_variadic && count > self.parameters.len())
    }

    fn parameter(&self, index: usize) -> Accepts {
        self.parameters[index.min(self.parameters.len() - 1)]
    }

    /// The first argument that its parameter does not accept.
    fn misfit(&self, arguments: &[Operand]) -> Option<usize> {
        (0..arguments.len())
            .find(|&at| self.parameter(at).passed_type(arguments[at].sql_type()).is_none())
    }

    fn invoke(&self, Invocation { arguments, context }: Invocation<'_>) -> Result<Expr> {
        let passed = arguments.into_iter().enumerate().map(|(index, Operand { expr, span })| {
            let kind = self.parameter(index).passed_type(expr.sql_type()).unwrap_or(TypeKind::Null);
            Ok(Operand { expr: cast(expr, &kind, Context { span, ..context })?, span })
        });
        let mut result =
            (self.build)(Invocation { arguments: passed.collect::<Result<_>>()?, context })?;
        if let ExprKind::Call(call) = &mut result.kind
            && call.kernel.label == Label::Hidden
        {
            call.kernel.label = Label::Function(self.name().to_owned());
        }
        Ok(result)
    }
}

pub fn scalar_names() -> impl Iterator<Item = &'static str> {
    CATALOG.iter().map(Entry::name)
}

/// `None` if there is no scalar function of this name, which is in upper case.
pub fn call_scalar(
    name: &str,
    name_span: Span,
    invocation: Invocation<'_>,
) -> Option<Result<Expr>> {
    let named: Vec<&Entry> = CATALOG.iter().filter(|entry| entry.name() == name).collect();
    let arguments = &invocation.arguments;
    let candidates = named.iter().filter(|entry| entry.takes(arguments.len()));
    let closest =
        candidates.rev().max_by_key(|entry| entry.misfit(arguments).unwrap_or(usize::MAX));
    let error = match closest.map(|entry| (entry, entry.misfit(arguments))) {
        Some((entry, None)) => return Some(entry.invoke(invocation)),
        Some((entry, Some(index))) => {
            let (wanted, given) =
                (entry.parameter(index).description(), arguments[index].sql_type());
            Diagnostic::new(
                arguments[index].span,
                format!("`{name}` needs {wanted} here, and this is {given}"),
            )
        }
        None if named.is_empty() => return None,
        None => {
            let message = format!("`{name}` cannot take {}", counted(arguments.len(), "argument"));
            Diagnostic::new(name_span, message)
        }
    };
    Some(Err(named
        .iter()
        .fold(error, |error, entry| error.help(format!("write `{}`", entry.usage)))))
}
