//! Builds conditions and choices, in logic with three values.

use table_core::TypeKind;

use super::{Argument, Expr, ExprKind, Form, Kernel, Label, Setting, Symbol, Test};
use crate::diagnostic::Span;

const REQUIRE: Symbol = Symbol::NullRequire;

impl Expr {
    pub fn all(operands: impl IntoIterator<Item = Expr>) -> Self {
        Self::connect(operands, true, ExprKind::And)
    }

    pub fn any(operands: impl IntoIterator<Item = Expr>) -> Self {
        Self::connect(operands, false, ExprKind::Or)
    }

    fn connect(
        operands: impl IntoIterator<Item = Expr>,
        neutral: bool,
        kind: fn(Vec<Expr>) -> ExprKind,
    ) -> Self {
        let mut operands: Vec<Expr> =
            operands.into_iter().filter(|operand| operand.as_boolean() != Some(neutral)).collect();
        if operands.iter().any(|operand| operand.as_boolean().is_some()) {
            return Self::boolean(!neutral);
        }
        if operands.len() < 2 {
            return operands.pop().unwrap_or(Self::boolean(neutral));
        }
        let nullable = operands.iter().any(Self::is_nullable);
        let operands = operands.into_iter().map(|operand| operand.nullable_if(nullable)).collect();
        Self::new(kind(operands), TypeKind::Boolean.nullable_if(nullable))
    }

    pub fn negated(self) -> Self {
        match self.as_boolean() {
            Some(value) => Self::boolean(!value),
            None => {
                Kernel::new(Form::Prefix("!")).labelled(Label::Not).call([self], TypeKind::Boolean)
            }
        }
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { self.negated() } else { self }
    }

    pub fn is_true(self) -> Self {
        self.equals_truth(true)
    }

    /// `IS TRUE` or `IS FALSE`. It is pushed into the operands, so that filters run on plain `bool`.
    pub fn equals_truth(self, truth: bool) -> Self {
        if self.is_null_literal() {
            return Self::boolean(false);
        }
        if !self.is_nullable() {
            return self.negated_if(!truth);
        }
        let each = |operands: Vec<Expr>| operands.into_iter().map(move |e| e.equals_truth(truth));
        match (self.kind, truth) {
            (ExprKind::Nullable(inner), _) => inner.equals_truth(truth),
            (ExprKind::And(operands), true) | (ExprKind::Or(operands), false) => {
                Self::all(each(operands))
            }
            (ExprKind::Or(operands), true) | (ExprKind::And(operands), false) => {
                Self::any(each(operands))
            }
            (ExprKind::With(value, body), _) => Self::new(
                ExprKind::With(value, body.equals_truth(truth).into()),
                TypeKind::Boolean.not_null(),
            ),
            (kind, _) => {
                let (symbol, test) = if truth {
                    (Symbol::NullIsTrue, Test::True)
                } else {
                    (Symbol::NullIsFalse, Test::False)
                };
                Kernel::function(symbol)
                    .labelled(Label::Test(test))
                    .call([Argument::Raw(Self::new(kind, self.data_type))], TypeKind::Boolean)
            }
        }
    }

    pub fn is_null(self) -> Self {
        self.equals_null(true)
    }

    pub fn is_not_null(self) -> Self {
        self.equals_null(false)
    }

    /// `IS NULL`, or `IS NOT NULL` if `wanted` is false.
    pub fn equals_null(self, wanted: bool) -> Self {
        if self.as_literal().is_some() || !self.is_nullable() {
            return Self::boolean(self.is_null_literal() == wanted);
        }
        let (method, test) =
            if wanted { (Symbol::IsNone, Test::Null) } else { (Symbol::IsSome, Test::NotNull) };
        Kernel::method(method)
            .labelled(Label::Test(test))
            .call([Argument::Raw(self)], TypeKind::Boolean)
    }

    /// The value as `NOT NULL`. A NULL fails the job, with this cause.
    pub fn required(self, cause: &str, span: Span) -> Self {
        match self.kind {
            ExprKind::Nullable(inner) => *inner,
            _ if !self.is_nullable() => self,
            _ => {
                let kind = self.sql_type().clone();
                let arguments =
                    [Argument::Raw(self), Argument::Setting(Setting::Message(cause.to_owned()))];
                Kernel::function(REQUIRE).fallible().call_at(span, arguments, kind)
            }
        }
    }

    /// The operand, if this is a value that is [required](Self::required).
    pub fn as_required(&self) -> Option<&Expr> {
        (self.as_call()?.kernel.form == Form::Function(REQUIRE)).then(|| self.children()[0])
    }

    /// The results have one type, apart from its nullability.
    pub fn case(arms: impl IntoIterator<Item = (Expr, Expr)>, mut otherwise: Expr) -> Self {
        let mut live = Vec::new();
        for (condition, result) in arms {
            let condition = condition.is_true();
            match condition.as_boolean() {
                Some(true) => {
                    otherwise = result;
                    break;
                }
                Some(false) => {}
                None => live.push((condition, result)),
            }
        }
        if live.is_empty() {
            return otherwise;
        }
        let nullable = live.iter().any(|(_, result)| result.is_nullable());
        let otherwise = otherwise.nullable_if(nullable);
        let data_type = otherwise.data_type.clone();
        let arms =
            live.into_iter().map(|(when, then)| (when, then.nullable_if(data_type.nullable)));
        Self::new(ExprKind::Case(arms.collect(), otherwise.into()), data_type)
    }

    /// The operands have one type, apart from its nullability.
    pub fn coalesce(first: Expr, others: impl IntoIterator<Item = Expr>) -> Self {
        let (mut earlier, mut last) = (Vec::new(), first);
        for next in others {
            if last.is_nullable() {
                earlier.push(std::mem::replace(&mut last, next));
            }
        }
        earlier.retain(|operand| !operand.is_null_literal());
        if earlier.is_empty() {
            return last;
        }
        let data_type = last.data_type.clone();
        earlier.push(last);
        Self::new(ExprKind::Coalesce(earlier), data_type)
    }
}
