//! Runs through a script's statements, keeping its catalog and settings, and plans each job.

mod create;
mod edit;
mod like;

pub use edit::Edited;

use table_core::sort::sort_by_key;

use crate::bind::{Binder, Edit, Level};
use crate::bindings::{Bindings, Wanted};
use crate::catalog::{Catalog, Object, Origin, Table};
use crate::diagnostic::{Diagnostic, Result, Span, all, both};
use crate::logical::Sink;
use crate::physical::{self, Job};
use crate::rules;
use crate::settings::{Mode, Settings};
use crate::source::Source;
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::{Vocabulary, parse_source};

/// What SQL text becomes.
#[derive(Debug)]
pub struct Compiled {
    /// They run one after another. One that has a result prints it, unless that goes to Rust.
    pub jobs: Vec<Job>,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    /// The rows of the last job go to Rust.
    Query,
    Program,
    /// `UPDATE` or `DELETE`, which is one job.
    Edit(Edited),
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
    /// The statement that never ends, and the place at which it reads the table that is to blame.
    endless: Option<Span>,
}

pub fn compile(source: &Source, bindings: &Bindings) -> Result<Compiled, Vec<Diagnostic>> {
    let mut compiled = plan(source, bindings)?;
    let plan_former = |former: &Bindings| Some(plan(source, former).ok()?.jobs);
    physical::format_1::add_migrations(&mut compiled.jobs, bindings, plan_former);
    for job in &mut compiled.jobs {
        physical::format_1::orphan_renamed_variants(job, bindings);
    }
    Ok(compiled)
}

fn plan(source: &Source, bindings: &Bindings) -> Result<Compiled, Vec<Diagnostic>> {
    let (mut statements, whole) = (parse(source, bindings)?, source.whole());
    let read = bindings.read.iter().map(|name| ast::Ident { name: name.clone(), span: whole });
    statements.extend(read.map(ast::Statement::reading));
    let mut catalog = Catalog::default();
    for (index, table) in bindings.tables.iter().enumerate() {
        catalog.insert(&table.name, true, Object::Table(Table::of_binding(index, bindings).into()));
    }
    let mode = if bindings.is_batch { Mode::Batch } else { Mode::Streaming };
    let mut settings = Settings {
        mode,
        dialect: source.dialect(),
        features: bindings.features,
        ..Settings::default()
    };
    for (key, value) in &bindings.settings {
        settings.set_from_rust(key, value).map_err(|error| vec![error])?;
    }
    let mut script = Script {
        source,
        bindings,
        catalog,
        settings,
        jobs: Vec::new(),
        edited: None,
        consumed: Vec::new(),
        endless: None,
    };
    let last_query =
        statements.iter().rposition(|statement| matches!(statement.kind, StatementKind::Query(_)));
    let planned = all(statements
        .iter()
        .enumerate()
        .map(|(index, statement)| script.statement(statement, Some(index) == last_query)));
    planned.and_then(|_| script.finish()).map_err(|error| {
        let mut errors: Vec<Diagnostic> = Vec::new();
        for error in error.into_all() {
            if errors.len() < crate::diagnostic::MAX_ERRORS && !errors.contains(&error) {
                errors.push(error);
            }
        }
        sort_by_key(&mut errors, |error| error.span().start);
        errors
    })
}

fn parse(source: &Source, bindings: &Bindings) -> Result<Vec<ast::Statement>, Vec<Diagnostic>> {
    let vocabulary = Vocabulary {
        parameters: bindings.parameters.iter().map(|parameter| parameter.name.as_str()).collect(),
        functions: bindings.functions.iter().map(|function| function.name.as_str()).collect(),
        built_in: &crate::function::all_names().collect::<Vec<_>>(),
    };
    parse_source(source, vocabulary).map(|(statements, _)| statements)
}

impl Script<'_> {
    fn statement(&mut self, statement: &ast::Statement, is_last_query: bool) -> Result<()> {
        self.refuse_after_endless(statement)?;
        match &statement.kind {
            StatementKind::Query(query) => self.job(|binder, bindings| {
                let relation = binder.query_at(Level::Statement, query, None)?;
                Ok(vec![match &bindings.wanted {
                    Wanted::Struct(target) if is_last_query => {
                        binder.sink_struct(relation, target, query.span)?
                    }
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

    fn refuse_after_endless(&self, statement: &ast::Statement) -> Result<()> {
        let Some(table) = self.endless.filter(|_| statement.kind.starts_job()) else {
            return Ok(());
        };
        Err(Diagnostic::new(statement.span, "this statement would never start")
            .related(table, "an earlier one reads this table, which never ends")
            .help(
                "run the `INSERT`s together: `EXECUTE STATEMENT SET BEGIN INSERT …; INSERT …; END`",
            ))
    }

    fn binder(&self) -> Binder<'_> {
        Binder::new(&self.catalog, &self.settings, self.bindings)
    }

    fn job(
        &mut self,
        bind: impl FnOnce(&mut Binder<'_>, &Bindings) -> Result<Vec<Sink>>,
    ) -> Result<()> {
        let mut binder = self.binder();
        let sinks = bind(&mut binder, self.bindings);
        let (_, mut sinks) = both(all(binder.passed_over.drain(..).map(Err::<(), _>)), sinks)?;
        let variants: Vec<_> = (sinks.iter().take(1).flat_map(|sink| &sink.columns))
            .map(|(_, column)| binder.variants_of(&column.expr()))
            .collect();
        let (mut tables, ids) =
            (std::mem::take(&mut binder.tables), std::mem::take(&mut binder.ids));
        let function_uses = std::mem::take(&mut binder.function_uses);
        let requirements = std::mem::take(&mut binder.requirements);
        rules::push_limit(&mut sinks, &mut tables);
        self.endless = tables.iter().find(|read| read.is_endless()).map(|read| read.span);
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
        let mut job = physical::plan(sinks, &tables, ids, &self.settings, self.source)?;
        let names: Vec<_> = function_uses
            .iter()
            .map(|used| self.bindings.functions[used.function].name.as_str())
            .collect();
        job.requirements.splice(..0, requirements);
        let result = job.result.iter_mut().flat_map(|rows| &mut rows.columns);
        result.zip(variants).for_each(|(column, variants)| column.variants = variants);
        job.number = self.jobs.len() + 1;
        job.finish(&names, &self.settings);
        job.function_uses = function_uses;
        self.jobs.push(job);
        Ok(())
    }

    /// A binding is a stream or a sink, and cannot be both.
    fn refuse_reading_sinks(&self) -> Result<()> {
        let outlets = self.jobs.iter().flat_map(|job| &job.outlets);
        all(outlets.map(|outlet| {
            match self.consumed.iter().find(|(read, _)| *read == outlet.binding) {
                Some((_, read)) => {
                    let message =
                        format!("`{}` is read, so it cannot also take rows", outlet.table);
                    Err(Diagnostic::new(outlet.span, message)
                        .related(*read, "read here")
                        .help("bind the sink or the callback under a name of its own"))
                }
                None => Ok(()),
            }
        }))
        .map(drop)
    }

    fn finish(self) -> Result<Compiled> {
        self.refuse_reading_sinks()?;
        let (Self { jobs, bindings, edited, .. }, whole) = (&self, self.source.whole());
        let ends_in_query = jobs.last().is_some_and(|last| last.result.is_some());
        let is_one_query = ends_in_query && jobs.len() == 1;
        let form = match (&bindings.wanted, edited) {
            (Wanted::Either | Wanted::Program, Some(edited)) if jobs.len() == 1 => {
                Form::Edit(edited.clone())
            }
            (_, Some(edited)) => {
                let message = "this gives only the number of rows that it has changed";
                return Err(Diagnostic::new(edited.span, message)
                    .help("give it a `sql!` of its own, without `=>`"));
            }
            (Wanted::Named, _) if !is_one_query => {
                return Err(Diagnostic::new(
                    whole,
                    "a named query is one `SELECT`, with no `INSERT`",
                )
                .help("use the query as a table in the script that inserts its rows"));
            }
            (Wanted::Struct(target), _) if !ends_in_query => {
                let message =
                    format!("`=> {}` needs rows, and this does not end in a `SELECT`", target.name);
                return Err(Diagnostic::new(whole, message).help(
                    "to read a table or a view of a script, add `from name` to the bindings",
                ));
            }
            (Wanted::Either, _) if whole.end == 0 => {
                return Err(Diagnostic::new(whole, "there is no SQL here"));
            }
            (Wanted::Either, _) if is_one_query => Form::Query,
            (Wanted::Either | Wanted::Program, _) if bindings.read.is_none() => Form::Program,
            _ => Form::Query,
        };
        Ok(Compiled { jobs: self.jobs, form })
    }
}
