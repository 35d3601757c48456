//! Where rows go: to Rust, or into a table.

use super::explain::{Line, names};
use super::lower::{Lowering, Stage};
use super::placement::Intake;
use super::retention::Growth;
use super::stream::Stream;
use super::{Component, Edge, Layout, NodeKind, Outlet, ResultRows, Side, Tree};
use crate::connector::Connector;
use crate::diagnostic::{Diagnostic, Result, quoted_list};
use crate::expr::Expr;
use crate::logical::{Destination, Sink, SinkTable, Target, ids};
use crate::rust::{RustType, Setup};

impl Lowering<'_> {
    pub(super) fn sink(&mut self, Sink { plan, columns, target }: &Sink) -> Result<()> {
        let stream = self.lower(plan)?;
        let row = Layout::row(columns.iter().map(|(_, column)| column.clone()));
        let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        match target {
            Target::Table(table) => self.insert(stream, &row, &names, table)?,
            Target::Rust(span) => {
                let rows = ResultRows::new(columns, &stream.traits, &self.settings.zone, *span);
                self.result(stream, &row, &names, rows);
            }
        }
        Ok(())
    }

    fn result(&mut self, stream: Stream, row: &Layout, names: &[&str], rows: ResultRows) {
        let key = rows.key.as_ref().map_or(String::new(), |key| {
            format!("; key [{}]", key.iter().map(|&at| names[at]).collect::<Vec<_>>().join(", "))
        });
        let description = format!("Result({}{key})", names.join(", "));
        self.deliver(stream, row, &description, None);
        self.job.sinks.push((String::new(), Edge::Output));
        (self.job.result, self.job.result_label) = (Some(rows), description);
    }

    fn insert(
        &mut self,
        mut stream: Stream,
        row: &Layout,
        names: &[&str],
        table: &SinkTable,
    ) -> Result<()> {
        let SinkTable { name, destination, records, key, span, .. } = table;
        let (sink, kind) = match destination {
            Destination::Connector(connector) => {
                (connector_sink(table, connector, &stream, row)?, connector.name.as_str())
            }
            Destination::Rust { takes_updates, .. } => {
                (outbox(table, *takes_updates, &stream, row)?, "Rust")
            }
        };
        if let Some(is_complete) = &table.is_complete {
            let loss = (self.place(&format!("`{name}`"), *span), "LossKind::NullInSink");
            stream = self.drop_nulls(stream, row, is_complete.expr(), loss);
        }
        let stream = self.resolve_conflicts(stream, row, table)?;
        let overwrites = !key.is_empty() && !stream.traits.has_key_within(&ids(key));
        let description = format!("Sink({name}, {kind}; {})", names.join(", "));
        let Edge::Node(node, side) = self.deliver(stream, row, &description, Some(sink)) else {
            unreachable!("a sink is a node")
        };
        (self.job.nodes[node].label, self.job.nodes[node].overwrites) = (description, overwrites);
        let position = |own| row.leaves().into_iter().position(|column| column == own);
        self.job.nodes[node].sink_key =
            key.iter().map(position).collect::<Option<_>>().unwrap_or_default();
        self.job.sinks.push((name.clone(), Edge::Node(node, side)));
        if let Destination::Rust { binding, .. } = *destination {
            self.job.outlets.push(Outlet {
                table: name.clone(),
                binding,
                row: row.rust_type(),
                scan: records.scan(0..records.fields.len()),
                node,
                span: *span,
            });
        }
        Ok(())
    }

    /// Ends the stream in a sink, or else in the job's output. Returns the edge that leads there.
    fn deliver(
        &mut self,
        stream: Stream,
        row: &Layout,
        description: &str,
        sink: Option<Component>,
    ) -> Edge {
        let (notes, updates) = (stream.traits.notes(), stream.traits.is_updating());
        let (producer, line, taken) = self.finish(stream, row.exprs());
        let edge = sink.map_or(Edge::Output, |sink| {
            Edge::Node(self.add("sink", NodeKind::Sink(sink)), Side::Only)
        });
        self.connect(producer, edge);
        let line = Line::new(format!("{description}{notes}"), vec![line.leaving_by(edge)]);
        line.write(0, &|_| None, &mut self.job.explain);
        self.job.lines.push(line);
        self.job.intakes.push(Intake { edge, given: row.exprs(), taken, updates });
        edge
    }

    /// `loss` is the place and the runtime's `LossKind` under which the rows are counted.
    pub(super) fn drop_nulls(
        &mut self,
        stream: Stream,
        row: &Layout,
        is_complete: Expr,
        loss: (Setup, &'static str),
    ) -> Stream {
        let stage = Stage {
            name: "drop_nulls",
            component: Component::new(
                RustType::named("operator::DropNulls", [row.rust_type()]),
                [loss.0, Setup::Path(loss.1)],
            ),
            description: "DropNulls".to_owned(),
            output: row.clone(),
            traits: stream.traits.clone(),
            growth: Growth::Bounded,
        };
        self.then(stream, Tree::Tuple(vec![row.exprs(), Tree::Leaf(is_complete)]), stage)
    }

    /// Where two rows of the query can have one key of the table, retracting one would lose both.
    fn resolve_conflicts(
        &mut self,
        stream: Stream,
        row: &Layout,
        table: &SinkTable,
    ) -> Result<Stream> {
        let SinkTable { name, key, span, .. } = table;
        if key.is_empty() || stream.traits.has_key_within(&ids(key)) || !stream.traits.is_updating()
        {
            return Ok(stream);
        }
        if !table.deduplicates {
            let message = || format!("several rows of this query can have one key of `{name}`");
            stream.traits.refuse_updates(message).map_err(|error| {
                let error = match stream.traits.keys.first() {
                    Some(own) => error.note(format!("the query's own key is {}", quoted_list(own.iter().map(|id| &*id.name)))),
                    None => error,
                };
                error.related(*span, "the table").help("to keep the latest row of each key, end the `INSERT` with `ON CONFLICT DO DEDUPLICATE`")
            })?;
        }
        let (key_layout, retention) =
            (Layout::of(key), self.retention(&stream.traits, None, *span, "every row"));
        let generics = [key_layout.rust_type(), row.rust_type(), retention.rust_type];
        let stage = Stage {
            name: "conflicts",
            component: Component::new(
                RustType::named("operator::ResolveConflicts", generics),
                [self.place(&format!("`{name}`"), *span), retention.setup],
            ),
            description: format!("ResolveConflicts(by [{}])", names(key)),
            output: row.clone(),
            traits: stream.traits.clone(),
            growth: retention.growth,
        };
        Ok(self.then(stream, Tree::Tuple(vec![key_layout.exprs(), row.exprs()]), stage))
    }
}

fn outbox(
    table: &SinkTable,
    takes_updates: bool,
    stream: &Stream,
    row: &Layout,
) -> Result<Component> {
    if !takes_updates {
        refuse_updates(table, stream).map_err(|error| {
            error.help(format!("to take each change, bind it as `{}: Change<…>`", table.name))
        })?;
    }
    Ok(Component::default(RustType::named("Outbox", [row.rust_type()])))
}

fn refuse_updates(SinkTable { name, span, .. }: &SinkTable, stream: &Stream) -> Result<()> {
    let message = || format!("`{name}` can only add rows, and this query updates its result");
    stream.traits.refuse_updates(message).map_err(|error| error.related(*span, "the table"))
}

fn connector_sink(
    table @ SinkTable { name, span, records, .. }: &SinkTable,
    connector: &Connector,
    stream: &Stream,
    row: &Layout,
) -> Result<Component> {
    if !connector.has_changes() {
        refuse_updates(table, stream)?;
    }
    let times =
        row.leaves().into_iter().filter(|column| stream.traits.event_times.contains(&column.id));
    if let times @ [_, .., last] = &times.map(|column| &*column.id.name).collect::<Vec<_>>()[..] {
        return Err(Diagnostic::new(*span, format!("`{name}` can take only one event time"))
            .label(format!("it is given {}", quoted_list(times.iter().copied())))
            .help(format!(
                "make the others plain timestamps, as in `CAST({last} AS TIMESTAMP(3))`"
            )));
    }
    let arguments = [connector.options.clone(), records.scan(0..records.fields.len())];
    Ok(Component::new(connector.rust_type(row.rust_type()), arguments))
}
