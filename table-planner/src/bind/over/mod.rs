//! `OVER`, named windows and `QUALIFY`.

mod frame;
mod function;

use super::Binder;
use super::limits::{refuse_many_windows, refuse_wide};
use super::order::{Output, Sorted, sortable};
use super::select::Item;
use crate::diagnostic::{Diagnostic, Result, Span, all, both};
use crate::expr::{Column, ColumnSet, Expr};
use crate::logical::{Over, OverCall, Plan, SortKey};
use crate::syntax::ast::{self, Ident, WindowSpec};
use crate::text::{term, text};

/// What the select list, `QUALIFY` and `ORDER BY` share while they are bound.
#[derive(Debug, Default)]
pub(super) struct Selection {
    /// Each is complete: it builds on no other.
    named: Vec<(Ident, WindowSpec)>,
    /// Those of the windows' keys.
    definitions: Vec<(Column, Expr)>,
    /// They have no input yet.
    overs: Vec<Over>,
    /// The select list, once it is bound. Its names hide those of the `FROM`.
    outputs: Vec<Output>,
}

impl Selection {
    pub fn new(windows: &[(Ident, WindowSpec)]) -> Result<Self> {
        let mut selection = Self::default();
        for (name, spec) in windows {
            refuse_many_windows(selection.named.len() + 1, name.span)?;
            if let Some((first, _)) =
                selection.named.iter().find(|(known, _)| known.name == name.name)
            {
                let message = format!("there are two windows named `{}`", name.name);
                return Err(Diagnostic::new(name.span, message).related(first.span, "the first"));
            }
            selection.named.push((name.clone(), selection.complete(spec)?));
        }
        Ok(selection)
    }

    /// The columns of all calls.
    pub fn results(&self) -> ColumnSet {
        self.overs
            .iter()
            .flat_map(|over| &over.calls)
            .map(|(column, _)| column.id.clone())
            .collect()
    }

    /// Adds the columns of all calls.
    pub fn into_plan(self, input: Plan) -> Plan {
        let input = input.extend(self.definitions);
        self.overs.into_iter().fold(input, |input, over| Plan::over(Over { input, ..over }))
    }

    /// The value of the select list that has this name.
    pub fn output(&self, Ident { name, span }: &Ident) -> Result<Option<&Expr>> {
        let mut named = self.outputs.iter().filter(|(own, _)| own.as_ref() == Some(name));
        let first = named.next().map(|(_, value)| value);
        if named.any(|(_, other)| Some(other) != first) {
            return Err(Diagnostic::new(*span, format!("the column `{name}` is ambiguous"))
                .help(text!("give the columns different names with {}", term::AS)));
        }
        Ok(first)
    }

    /// The window with the clauses of the one that it builds on.
    fn complete(&self, spec: &WindowSpec) -> Result<WindowSpec> {
        let Some(Ident { name, span }) = &spec.base else { return Ok(spec.clone()) };
        let Some((_, base)) = self.named.iter().find(|(known, _)| known.name == *name) else {
            let known = self.named.iter().map(|(known, _)| known.name.as_str());
            return Err(Diagnostic::new(*span, format!("unknown window `{name}`"))
                .suggest(name, "windows", known));
        };
        let adds = !spec.order_by.is_empty() || spec.frame.is_some();
        let problem = if !spec.partition_by.is_empty() {
            text!("cannot have a {} of its own", term::PARTITION_BY)
        } else if !spec.order_by.is_empty() && !base.order_by.is_empty() {
            text!("has its {} already", term::ORDER_BY)
        } else if adds && base.frame.is_some() {
            "cannot add to it, since that has a frame".into()
        } else {
            return Ok(WindowSpec {
                order_by: [&base.order_by[..], &spec.order_by].concat(),
                frame: spec.frame.clone().or(base.frame.clone()),
                ..base.clone()
            });
        };
        Err(Diagnostic::new(spec.span, text!("a window that builds on `{name}` {}", problem))
            .related(base.span, format!("this is `{name}`")))
    }
}

/// The partition and order of a call, with their columns.
struct Window {
    partition: Vec<Column>,
    order: Vec<SortKey>,
    span: Span,
}

impl Binder<'_> {
    pub(super) fn over(&mut self, call: &ast::Call, spec: &WindowSpec, span: Span) -> Result<Expr> {
        let scope = self.scope();
        let Some(selection) = &scope.selection else {
            let clause = scope.place.name().unwrap_or(term::HAVING);
            return Err(Diagnostic::new(span, text!("{} cannot stand in {}", term::OVER, clause))
                .help(text!(
                    "filter on it with {}, or {} and use its column",
                    term::QUALIFY,
                    term::SELECT_FIRST
                )));
        };
        let spec = selection.complete(spec)?;
        // The calls after one that passed the limit must not add windows either.
        refuse_many_windows(selection.overs.len(), span)?;
        let calls: usize = selection.overs.iter().map(|over| over.calls.len()).sum();
        refuse_wide(calls + spec.partition_by.len() + spec.order_by.len(), span)?;
        let partition = all(spec.partition_by.iter().map(|key| self.window_key(key)));
        let order = all(spec
            .order_by
            .iter()
            .map(|written| Ok(Sorted { value: self.window_key(&written.expr)?, written })));
        let (partition, order) = both(partition, order)?;

        let mut definitions = std::mem::take(&mut self.selection().definitions);
        let mut window = Window { partition: Vec::new(), order: Vec::new(), span };
        for key in partition.into_iter().filter(|key| !key.is_constant()) {
            let column = self.shared_column("partition_key", key, &mut definitions);
            if !window.partition.contains(&column) {
                window.partition.push(column);
            }
        }
        window.order = self.sort_keys(order, &mut definitions);
        self.selection().definitions = definitions;
        let value = self.over_function(call, &spec, &window)?;
        refuse_many_windows(self.selection().overs.len(), span)?;
        Ok(value)
    }

    /// `QUALIFY` and `ORDER BY`, which also see the names that the select list gives.
    pub(super) fn after_select_list<'k>(
        &mut self,
        select: &ast::Select,
        order_by: &'k [ast::SortKey],
        items: &mut [Item],
    ) -> Result<(Expr, Vec<Sorted<'k>>)> {
        if select.qualify.is_none() && order_by.is_empty() {
            return Ok((Expr::boolean(true), Vec::new()));
        }
        // A value such as `RAND()` must be the same in all the places that name it.
        for (name, item) in items.iter_mut().filter(|(_, item)| item.expr.is_volatile()) {
            if !self.reads_over(&item.expr) {
                let column = self
                    .ids
                    .column(name.as_deref().unwrap_or("value"), item.expr.data_type.clone());
                let value = std::mem::replace(&mut item.expr, column.expr());
                self.selection().definitions.push((column, value));
            }
        }
        let outputs: Vec<Output> =
            items.iter().map(|(name, item)| (name.clone(), item.expr.clone())).collect();
        self.selection().outputs.clone_from(&outputs);
        let (qualify, order) =
            both(self.qualify(select.qualify.as_ref()), self.order_by(order_by, &outputs))?;
        let is_hidden = |key: &&Sorted<'_>| outputs.iter().all(|(_, value)| *value != key.value);
        match select.distinct.zip(order.iter().find(is_hidden)) {
            Some((distinct, key)) => {
                Err(Diagnostic::new(key.written.expr.span, "this sort key is not selected")
                    .related(distinct, "the rows that this merges can differ in it")
                    .help(text!("add it to {}", term::SELECT_LIST)))
            }
            None => Ok((qualify, order)),
        }
    }

    fn qualify(&mut self, condition: Option<&ast::Expr>) -> Result<Expr> {
        let Some(condition) = condition else { return Ok(Expr::boolean(true)) };
        let bound = self.predicate(condition, term::QUALIFY)?;
        if self.reads_over(&bound) {
            return Ok(bound);
        }
        Err(Diagnostic::new(
            condition.span,
            text!("{} needs a function with {}", term::QUALIFY, term::OVER),
        )
        .help(text!(
            "filter plain rows with {}, and groups with {}",
            term::WHERE,
            term::HAVING
        )))
    }

    /// Binds what stands in an aggregate function, which sees neither windows nor the select list.
    pub(super) fn without_selection<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> T {
        let selection = self.scope().selection.take();
        let bound = bind(self);
        self.scope().selection = selection;
        bound
    }

    pub(super) fn selection(&mut self) -> &mut Selection {
        self.scope().selection.get_or_insert_default()
    }

    fn window_key(&mut self, key: &ast::Expr) -> Result<Expr> {
        let value = self.expr(key)?;
        self.refuse_nested_over(&value, key.span)?;
        sortable(value, key.span)
    }

    fn reads_over(&mut self, value: &Expr) -> bool {
        !value.columns().is_disjoint(&self.selection().results())
    }

    fn refuse_nested_over(&mut self, value: &Expr, span: Span) -> Result<()> {
        if !self.reads_over(value) {
            return Ok(());
        }
        Err(Diagnostic::new(span, text!("a function with {} cannot stand in another", term::OVER))
            .help(text!("{}, and use its column here", term::SELECT_FIRST)))
    }

    /// The column of a call's result. Calls over one window share a node.
    fn add_over_call(&mut self, window: &Window, call: OverCall, result: Column) -> Expr {
        let Window { partition, order, span } = window;
        let overs = &mut self.selection().overs;
        let known =
            overs.iter().position(|over| (&over.partition, &over.order) == (partition, order));
        let index = known.unwrap_or_else(|| {
            overs.push(Over {
                input: Plan::unit(),
                partition: partition.clone(),
                order: order.clone(),
                calls: Vec::new(),
                is_rank_bounded: false,
                state_ttl: None,
                select: overs.first().map_or(*span, |first| first.span),
                span: *span,
            });
            overs.len() - 1
        });
        let calls = &mut overs[index].calls;
        if let Some((column, _)) = calls.iter().find(|(_, known)| *known == call) {
            return column.expr();
        }
        calls.push((result.clone(), call));
        result.expr()
    }
}
