//! `GROUP BY`, aggregate functions, and what may be read after them.

use super::Binder;
use super::scope::Place;
use super::window::group_window_function;
use crate::diagnostic::{Diagnostic, Result, Span, all};
use crate::expr::{Column, Expr};
use crate::function::aggregate::{Aggregate, AggregateCall};
use crate::logical::{Aggregation, Plan, Window, ids};
use crate::syntax::ast::{self, ExprKind};

/// The aggregation of one query, which gains calls as its clauses are bound.
#[derive(Debug)]
pub(super) struct Grouping {
    /// Each key's expression over the input, with the column that holds it.
    keys: Vec<(Expr, Column)>,
    definitions: Vec<(Column, Expr)>,
    calls: Vec<(Column, Aggregate)>,
    pub window: Option<Window>,
    /// The `GROUP BY`, or else the first aggregate function.
    pub span: Span,
    is_written: bool,
}

impl Grouping {
    pub fn key(&self, value: &Expr) -> Option<Expr> {
        self.keys.iter().find(|(key, _)| key == value).map(|(_, column)| column.expr())
    }

    pub fn ungrouped(&self, name: &str, span: Span) -> Diagnostic {
        let (label, cure) = if self.is_written {
            ("the groups are made here", "add it to `GROUP BY`".to_owned())
        } else {
            ("this makes one group of all rows", format!("add `GROUP BY {name}`"))
        };
        Diagnostic::new(span, format!("the column `{name}` is not grouped"))
            .label("this can differ within a group")
            .related(self.span, label)
            .help(format!("{cure}, or aggregate it, as in `MAX({name})`"))
    }

    pub fn into_plan(self, input: Plan) -> Plan {
        Plan::aggregate(Aggregation {
            input: input.extend(self.definitions),
            keys: self.keys.into_iter().map(|(_, column)| column).collect(),
            calls: self.calls,
            window: self.window,
            state_ttl: None,
            span: self.span,
        })
    }
}

impl Binder<'_> {
    /// `None` if the query does not aggregate.
    pub(super) fn grouping(
        &mut self,
        select: &ast::Select,
        order_by: &[ast::SortKey],
    ) -> Result<Option<Grouping>> {
        let items = select.items.iter().filter_map(|item| match item {
            ast::SelectItem::Expr { expr, .. } => Some(expr),
            ast::SelectItem::Star { .. } => None,
        });
        let mut exprs = items.chain(&select.having).chain(order_by.iter().map(|key| &key.expr));
        let implied = exprs
            .find_map(|expr| expr.find(&|part| self.is_aggregate(part)))
            .or(select.having.as_ref());
        let written = select.group_by.as_ref();
        let Some(span) = written.map(|clause| clause.span).or(implied.map(|expr| expr.span)) else {
            return Ok(None);
        };
        let mut grouping = Grouping {
            keys: Vec::new(),
            definitions: Vec::new(),
            calls: Vec::new(),
            window: None,
            span,
            is_written: written.is_some(),
        };
        all(written.iter().flat_map(|clause| &clause.items).map(|item| match item {
            ast::Grouping::Keys(keys) => {
                keys.iter().try_for_each(|key| self.add_key(key, &mut grouping))
            }
            ast::Grouping::Rollup(_, span)
            | ast::Grouping::Cube(_, span)
            | ast::Grouping::Sets(_, span) => {
                Err(Diagnostic::unsupported(*span, "grouping by several sets"))
            }
        }))?;
        Ok(Some(grouping))
    }

    fn add_key(&mut self, key: &ast::Expr, grouping: &mut Grouping) -> Result<()> {
        if let ExprKind::Call(call) = &key.kind
            && let Some((kind, None)) = group_window_function(&call.name.name.to_uppercase())
        {
            let window = self.group_window(kind, call, key.span)?;
            return match grouping.window.replace(window) {
                Some(first) => {
                    Err(Diagnostic::new(key.span, "a query can group by only one window")
                        .related(first.span, "the first"))
                }
                None => Ok(()),
            };
        }
        let value = self.at(Place::Rows("`GROUP BY`"), |binder| binder.typed(key))?;
        if grouping.key(&value).is_none() {
            let column = self.column_for("key", value.clone(), &mut grouping.definitions);
            grouping.keys.push((value, column));
        }
        Ok(())
    }

    /// After grouping, an expression as a whole may be a key, or read no column.
    pub(super) fn group_key_or_constant(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        let needs_group = |part: &ast::Expr| match &part.kind {
            ExprKind::Call(call) => {
                self.is_aggregate(part)
                    || call.over.is_some()
                    || group_window_function(&call.name.name.to_uppercase()).is_some()
            }
            ExprKind::Subquery(_) | ExprKind::Exists(_) | ExprKind::InQuery { .. } => true,
            _ => false,
        };
        if expr.find(&needs_group).is_some() {
            return Ok(None);
        }
        let value = self.at(Place::Rows("the select list"), |binder| binder.expr(expr))?;
        let scope = self.scope();
        if value.columns().is_disjoint(&ids(scope.fields.iter().map(|field| &field.column))) {
            return Ok(Some(value));
        }
        Ok(scope.grouping.as_ref().and_then(|grouping| grouping.key(&value)))
    }

    pub(super) fn aggregate(&mut self, name: &str, call: &ast::Call, span: Span) -> Result<Expr> {
        if let Place::Rows(clause) = self.scope().place {
            let error =
                Diagnostic::new(span, format!("an aggregate function cannot stand in {clause}"));
            return Err(match clause {
                "`WHERE`" => error.help("filter the groups with `HAVING`, after `GROUP BY`"),
                _ => error.help("aggregate in a subquery, and use its column here"),
            });
        }
        if let Some(span) = call.distinct.or(call.filter.as_ref().map(|filter| filter.span)) {
            return Err(Diagnostic::unsupported(span, "`DISTINCT` or `FILTER` in an aggregate"));
        }
        if call.arguments.is_empty() && (name != "COUNT" || call.star.is_none()) {
            return Err(Diagnostic::new(span, format!("`{name}` needs a column or an expression")));
        }
        let arguments =
            self.at(Place::Rows("another"), |binder| binder.operands(&call.arguments))?;
        let context = self.context(span);
        let Self { scopes, ids, .. } = self;
        let grouping = scopes.last_mut().and_then(|scope| scope.grouping.as_mut());
        let Grouping { keys, calls, window, .. } =
            grouping.expect("groups are read only after grouping");
        let has_rows = !keys.is_empty() || window.is_some();
        AggregateCall { name, arguments, has_rows, context }.plan(&mut |aggregate| {
            if let Some((column, _)) = calls.iter().find(|(_, known)| *known == aggregate) {
                return column.expr();
            }
            let column = ids.column(&aggregate.name().to_lowercase(), aggregate.output.clone());
            calls.push((column.clone(), aggregate));
            column.expr()
        })
    }
}
