//! Runs through a script's statements, keeping its catalog and settings, and plans each job.

mod create;
mod edit;

pub use edit::Edited;

use crate::bind::{Binder, Edit, Level};
use crate::bindings::{Bindings, Wanted};
use crate::catalog::{Catalog, Object, Origin, Table};
use crate::diagnostic::{Diagnostic, Result, Span, all};
use crate::logical::Sink;
use crate::physical::{self, Job};
use crate::rules;
use crate::settings::{Mode, Settings};
use crate::source::Source;
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::parse_script;

/// What SQL text becomes.
#[derive(Debug)]
pub enum Compiled {
    /// One job, whose rows go to Rust.
    Query(Job),
    /// Jobs that run one after another. One that has a result prints it.
    Program(Vec<Job>),
    /// `UPDATE` or `DELETE`.
    Edit(Job, Edited),
}

struct Script<'a> {
    source: &'a Source,
    bindings: &'a Bindings,
    catalog: Catalog,
    settings: Settings,
    edited: Option<Edited>,
    jobs: Vec<Job>,
    /// For each Rust table that a job reads, where it does so first.
    consumed: Vec<(usize, Span)>,
}

pub fn compile(source: &Source, bindings: &Bindings) -> Result<Compiled, Vec<Diagnostic>> {
    let statements = parse_script(source.sql())?;
    let mut catalog = Catalog::default();
    for (index, table) in bindings.tables.iter().enumerate() {
        catalog.insert(&table.name, true, Object::Table(Table::of_binding(index, table).into()));
    }
    let mode = if bindings.is_batch { Mode::Batch } else { Mode::Streaming };
    let mut script = Script {
        source,
        bindings,
        catalog,
        settings: Settings { mode, ..Settings::default() },
        jobs: Vec::new(),
        edited: None,
        consumed: Vec::new(),
    };
    let planned = all(statements.iter().map(|statement| script.statement(statement)));
    planned.and_then(|_| script.finish()).map_err(|error| {
        let mut errors: Vec<Diagnostic> = Vec::new();
        for error in error.into_all() {
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
        errors.sort_by_key(|error| error.span().start);
        errors
    })
}

impl Script<'_> {
    fn statement(&mut self, statement: &ast::Statement) -> Result<()> {
        match &statement.kind {
            StatementKind::Query(query) => self.job(|binder, bindings| {
                let relation = binder.query_at(Level::Statement, query, None)?;
                Ok(vec![match &bindings.wanted {
                    Wanted::Struct(target) => binder.sink_struct(relation, target, query.span)?,
                    _ => relation.into_rust(query.span),
                }])
            }),
            StatementKind::Insert(insert) => self.job(|binder, _| Ok(vec![binder.insert(insert)?])),
            StatementKind::StatementSet(inserts) => {
                self.job(|binder, _| all(inserts.iter().map(|insert| binder.insert(insert))))
            }
            StatementKind::CreateTable(table) => self.create_table(table),
            StatementKind::CreateView(view) => self.create_view(view),
            StatementKind::Drop { object, name, temporary, if_exists } => {
                self.catalog.drop(*object, name, *temporary, *if_exists)
            }
            StatementKind::Set(property) => self.settings.set(property),
            StatementKind::Reset(key) => self.settings.reset(key.as_ref()),
            StatementKind::Update(update) => {
                let ast::Update { table, alias, assignments, filter } = &**update;
                self.edit(&Edit { table, alias, assignments, filter, span: statement.span })
            }
            StatementKind::Delete(delete) => {
                let ast::Delete { table, alias, filter } = &**delete;
                self.edit(&Edit { table, alias, assignments: &[], filter, span: statement.span })
            }
        }
    }

    fn binder(&self) -> Binder<'_> {
        Binder::new(&self.catalog, &self.settings, self.bindings)
    }

    fn job(
        &mut self,
        bind: impl FnOnce(&mut Binder<'_>, &Bindings) -> Result<Vec<Sink>>,
    ) -> Result<()> {
        let mut binder = self.binder();
        let mut sinks = bind(&mut binder, self.bindings)?;
        let (tables, ids) = (std::mem::take(&mut binder.tables), std::mem::take(&mut binder.ids));
        let function_uses = std::mem::take(&mut binder.function_uses);
        for read in &tables {
            let Origin::Rust(binding) = read.table.origin else { continue };
            if let Some((_, first)) =
                self.consumed.iter().find(|(consumed, _)| *consumed == binding)
            {
                return Err(Diagnostic::new(
                    read.span,
                    format!("`{}` has already been read to its end", read.table.name),
                )
                .related(*first, "by this statement")
                .help("let the statements share one pass: `EXECUTE STATEMENT SET BEGIN … END`"));
            }
            self.consumed.push((binding, read.span));
        }
        sinks.iter_mut().for_each(|sink| rules::optimize(sink, &self.settings));
        let job = physical::plan(sinks, &tables, ids, &self.settings, self.source)?;
        self.jobs.push(Job { function_uses, ..job });
        Ok(())
    }

    fn finish(mut self) -> Result<Compiled> {
        let whole = Span::new(0, self.source.sql().trim_end().len());
        if let Some(edited) = self.edited {
            if self.jobs.len() > 1 || matches!(self.bindings.wanted, Wanted::Struct(_)) {
                let message = "this gives only the number of rows that it has changed";
                return Err(Diagnostic::new(edited.span, message)
                    .help("give it a `sql!` of its own, without `=>`"));
            }
            return Ok(Compiled::Edit(self.jobs.remove(0), edited));
        }
        let is_query = matches!(&self.jobs[..], [only] if only.result.is_some());
        match &self.bindings.wanted {
            Wanted::Either | Wanted::Struct(_) if is_query => {
                Ok(Compiled::Query(self.jobs.remove(0)))
            }
            Wanted::Struct(target) => Err(Diagnostic::new(
                whole,
                format!("`=> {}` needs SQL with one `SELECT` and no `INSERT`", target.name),
            )),
            Wanted::Either if whole.end == 0 => Err(Diagnostic::new(whole, "there is no SQL here")),
            _ => Ok(Compiled::Program(self.jobs)),
        }
    }
}
