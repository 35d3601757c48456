//! The length of a window, a frame or an interval, which may depend on parameters.

use std::fmt;
use std::sync::Arc;

use table_core::temporal::MILLIS_PER_DAY;
use table_core::{IntervalMillis, TypeKind};

use crate::diagnostic::Span;
use crate::expr::{Argument, Expr, ExprKind, Form, Kernel, Label, Literal, Symbol};

/// The runtime adds lengths to times without looking for an overflow.
pub const MAX_DAYS: i64 = 1_000_000;

/// A number of milliseconds or of rows.
#[derive(Debug, Clone, PartialEq)]
pub enum Length {
    Fixed(i64),
    /// A constant plus multiples of parameters. It is known when the query starts.
    Given(i64, Vec<Term>),
    /// That of the windows of a named query, which has it from its own parameters. It is only compared.
    Foreign,
}

/// A multiple of a parameter, which is an interval or an integer.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub factor: i64,
    /// The number and the name of the binding.
    pub parameter: (usize, Arc<str>),
    kind: TypeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Millis,
    Rows,
}

/// What must hold of parameters. The query checks it when it starts.
#[derive(Debug, Clone)]
pub struct Requirement {
    /// What it is about, such as "the size of the window".
    pub subject: String,
    pub span: Span,
    pub rule: Rule,
}

#[derive(Debug, Clone)]
pub enum Rule {
    /// It is at least this, and within the limit of its unit.
    AtLeast(Length, Unit, i64),
    /// The size of a window is a multiple of its step or slide, which is named.
    MultipleOf([Length; 2], &'static str),
    /// An offset is shorter than its window.
    ShorterThan([Length; 2]),
    /// The numeric parameter of this number and name is no less than zero.
    NotNegative(usize, Arc<str>),
}

impl Unit {
    pub fn limit(self) -> i64 {
        match self {
            Self::Millis => MAX_DAYS * MILLIS_PER_DAY,
            Self::Rows => u32::MAX.into(),
        }
    }
}

impl Length {
    pub const ZERO: Self = Self::Fixed(0);

    /// Reads a sum of multiples of parameters and literals. `None` unless it has a parameter.
    pub fn of_parameters(value: &Expr, unit: Unit) -> Option<Self> {
        let fits = match unit {
            Unit::Millis => *value.sql_type() == TypeKind::IntervalMillis,
            Unit::Rows => value.sql_type().is_integer(),
        };
        Self::read(value).filter(|length| fits && !length.is_fixed())
    }

    fn read(value: &Expr) -> Option<Self> {
        let kind = value.sql_type();
        if value.is_nullable() || !(kind.is_integer() || *kind == TypeKind::IntervalMillis) {
            return None;
        }
        let kernel = match &value.kind {
            ExprKind::Literal(Literal::Integer(number) | Literal::Millis(number)) => {
                return Some(Self::Fixed(*number));
            }
            ExprKind::Parameter(number, name) => {
                let (parameter, kind) = ((*number, name.clone()), kind.clone());
                return Some(Self::Given(0, vec![Term { factor: 1, parameter, kind }]));
            }
            _ => &value.as_call()?.kernel,
        };
        let operands: Vec<Self> =
            value.children().into_iter().map(Self::read).collect::<Option<_>>()?;
        match (&kernel.form, &operands[..]) {
            (Form::Function(Symbol::TemporalAdd), [a, b]) => Some(a.plus(b)),
            (Form::Function(Symbol::TemporalSubtract), [a, b]) => Some(a.plus(&b.times(-1))),
            (Form::Function(Symbol::TemporalNegate), [a]) => Some(a.times(-1)),
            (
                Form::Function(Symbol::TemporalMultiply),
                [a, Self::Fixed(factor)] | [Self::Fixed(factor), a],
            ) => Some(a.times(*factor)),
            // A factor is widened before it multiplies an interval.
            (_, [a]) if kernel.label == Label::Cast && *kind == TypeKind::BigInt => {
                value.children()[0].sql_type().is_integer().then(|| a.clone())
            }
            _ => None,
        }
    }

    pub fn fixed(&self) -> Option<i64> {
        if let Self::Fixed(number) = self { Some(*number) } else { None }
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed().is_some()
    }

    /// Its constant, and its multiples of parameters.
    pub fn parts(&self) -> (i64, &[Term]) {
        match self {
            Self::Fixed(constant) => (*constant, &[]),
            Self::Given(constant, terms) => (*constant, terms),
            Self::Foreign => unreachable!("no operator cuts the windows of another query"),
        }
    }

    /// The numbers of those that it has in this query.
    pub fn parameters(&self) -> Vec<usize> {
        let Self::Given(_, terms) = self else { return Vec::new() };
        terms.iter().map(|term| term.parameter.0).collect()
    }

    fn from_parts(constant: i64, terms: Vec<Term>) -> Self {
        if terms.is_empty() { Self::Fixed(constant) } else { Self::Given(constant, terms) }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let ((a, own), (b, others)) = (self.parts(), other.parts());
        Self::from_parts(a.saturating_add(b), [own, others].concat())
    }

    pub fn times(&self, factor: i64) -> Self {
        let (constant, terms) = self.parts();
        let scaled =
            |term: &Term| Term { factor: term.factor.saturating_mul(factor), ..term.clone() };
        Self::from_parts(constant.saturating_mul(factor), terms.iter().map(scaled).collect())
    }

    /// Whether it is above zero, or is so for parameters that are.
    pub fn is_positive(&self) -> bool {
        let (constant, terms) = self.parts();
        terms.first().map_or(constant, |term| term.factor) > 0
    }

    /// As a `BIGINT`.
    pub fn number(&self) -> Expr {
        let (constant, terms) = self.parts();
        terms.iter().fold(Expr::bigint(constant), |sum, Term { factor, parameter, kind }| {
            let (number, name) = parameter.clone();
            let value = Expr::new(ExprKind::Parameter(number, name), kind.clone().not_null());
            let arguments = [value.into(), Argument::number(*factor), sum.into()];
            Kernel::function(Symbol::LengthAdd).call(arguments, TypeKind::BigInt)
        })
    }

    /// As an interval.
    pub fn interval(&self) -> Expr {
        match self.fixed() {
            Some(millis) => Expr::millis(millis),
            None => Kernel::function(Symbol::LengthInterval)
                .call([self.number()], TypeKind::IntervalMillis),
        }
    }

    /// As a kernel takes it.
    pub fn argument(&self) -> Argument {
        self.fixed().map_or_else(|| self.number().into(), Argument::number)
    }

    /// As a length of time, for people.
    pub fn as_time(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write(f, |millis| IntervalMillis(millis).to_string()))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, amount: impl Fn(i64) -> String) -> fmt::Result {
        let Self::Given(constant, terms) = self else {
            return f.write_str(&self.fixed().map_or_else(|| "a parameter".to_owned(), amount));
        };
        let term = |Term { factor, parameter: (_, name), kind }: &Term| match factor {
            1 => format!(":{name}"),
            -1 => format!("-:{name}"),
            _ if kind.is_integer() => format!(":{name} * {}", amount(*factor)),
            _ => format!(":{name} * {factor}"),
        };
        let parts = terms.iter().map(term).chain((*constant != 0).then(|| amount(*constant)));
        f.write_str(&parts.collect::<Vec<_>>().join(" + "))
    }
}

/// A fixed length is its number alone, which identifies state in checkpoints of format 1.
impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, |number| number.to_string())
    }
}

impl Requirement {
    pub fn parameters(&self) -> Vec<usize> {
        let lengths = match &self.rule {
            Rule::AtLeast(length, ..) => std::slice::from_ref(length),
            Rule::MultipleOf(lengths, _) | Rule::ShorterThan(lengths) => lengths,
            Rule::NotNegative(parameter, _) => return vec![*parameter],
        };
        lengths.iter().flat_map(Length::parameters).collect()
    }
}
