//! Looks into expressions, and replaces their parts.

use super::{Argument, ColumnId, ColumnSet, Expr, ExprKind, Failure};

macro_rules! children {
    ($name:ident, $of_argument:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Expr {
            pub fn $name(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match &$($mutable)? self.kind {
                    ExprKind::Column(_)
                    | ExprKind::Literal(_)
                    | ExprKind::Parameter(..)
                    | ExprKind::Operand => Vec::new(),
                    ExprKind::Constant(inner) | ExprKind::Nullable(inner) => vec![inner],
                    ExprKind::Call(call) => call.arguments.$iter().flat_map($of_argument).collect(),
                    ExprKind::And(operands)
                    | ExprKind::Or(operands)
                    | ExprKind::Coalesce(operands)
                    | ExprKind::Record(operands) => operands.$iter().collect(),
                    ExprKind::Case(arms, otherwise) => {
                        let arms = arms.$iter().flat_map(|(when, then)| [when, then]);
                        arms.chain([&$($mutable)? **otherwise]).collect()
                    }
                    ExprKind::With(value, body) => vec![value, body],
                }
            }
        }

        fn $of_argument(argument: &$($mutable)? Argument) -> Vec<&$($mutable)? Expr> {
            match argument {
                Argument::Strict(value) | Argument::Raw(value) | Argument::Lambda(value) => vec![value],
                Argument::List(items) => items.$iter().flat_map($of_argument).collect(),
                Argument::Setting(_) | Argument::State(..) => Vec::new(),
            }
        }
    };
}
children!(children, values, iter);
children!(children_mut, values_mut, iter_mut, mut);

impl Expr {
    /// Visits the expression and all its parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    pub fn contains(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    pub fn size(&self) -> usize {
        1 + self.children().into_iter().map(Self::size).sum::<usize>()
    }

    pub fn columns(&self) -> ColumnSet {
        let mut columns = ColumnSet::new();
        self.walk(&mut |part| {
            if let ExprKind::Column(id) = &part.kind {
                columns.insert(id.clone());
            }
        });
        columns
    }

    pub fn is_volatile(&self) -> bool {
        self.contains(&|part| part.as_call().is_some_and(|call| call.kernel.is_volatile))
    }

    pub fn can_fail(&self) -> bool {
        match self.as_call() {
            Some(call) if call.kernel.failure == Failure::Caught => {
                let outside = call.arguments.iter().filter(|a| !matches!(a, Argument::Lambda(_)));
                outside.flat_map(values).any(Self::can_fail)
            }
            Some(call) if call.kernel.returns_early() => true,
            _ => self.children().into_iter().any(Self::can_fail),
        }
    }

    /// Whether it has one value for all rows.
    pub fn is_constant(&self) -> bool {
        self.is_constant_given(false)
    }

    fn is_constant_given(&self, operand_is_constant: bool) -> bool {
        match &self.kind {
            ExprKind::Column(_) => false,
            ExprKind::Operand => operand_is_constant,
            ExprKind::With(value, body) => {
                value.is_constant_given(operand_is_constant) && body.is_constant_given(true)
            }
            ExprKind::Call(call) => {
                !call.kernel.is_volatile
                    && call.arguments.iter().all(|argument| {
                        let given = operand_is_constant || matches!(argument, Argument::Lambda(_));
                        values(argument).into_iter().all(|value| value.is_constant_given(given))
                    })
            }
            _ => self.children().iter().all(|child| child.is_constant_given(operand_is_constant)),
        }
    }

    /// Replaces the columns for which `replacement` has an expression. Each keeps the type that
    /// it was read as, which is nullable above an outer join.
    pub fn substitute(&mut self, replacement: &impl Fn(&ColumnId) -> Option<Expr>) {
        match &self.kind {
            ExprKind::Column(id) => {
                if let Some(value) = replacement(id) {
                    *self = value.retyped(self.sql_type().clone()).nullable_if(self.is_nullable());
                }
            }
            _ => self.children_mut().into_iter().for_each(|child| child.substitute(replacement)),
        }
    }
}
