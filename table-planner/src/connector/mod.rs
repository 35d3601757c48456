//! Checks a table's options, and names the runtime's source or sink for it.

mod kafka;
mod metadata;
mod older_names;
mod records;
mod written;

pub use records::Records;
use table_core::Field;
use table_core::connector::datagen::{self, Recipe};
use table_core::connector::kafka::STOP;
use table_core::connector::{CONNECTOR, FormatKind, debezium, filesystem, print, socket};
use written::{Known, Written, unknown};

use crate::bindings::Bindings;
use crate::catalog::Table;
use crate::diagnostic::{Diagnostic, Result, Span, all};
use crate::rust::{RustType, Setup};
use crate::syntax::ast::Property;

const CONNECTORS: [&str; 7] =
    ["blackhole", "datagen", "filesystem", "kafka", "print", "socket", "upsert-kafka"];
const OTHER_CONNECTORS: &[&str] =
    &["elasticsearch-7", "hbase-2.2", "hive", "jdbc", "kinesis", "mongodb", "opensearch"];

/// A table's connector, for one direction.
#[derive(Debug, Clone)]
pub struct Connector {
    pub name: String,
    kind: ConnectorKind,
    pub extent: Extent,
    /// The expression that makes its options.
    pub options: Setup,
    /// Its rows have these after the stored columns.
    pub metadata: Vec<Field>,
}

#[derive(Debug, Clone, Copy)]
enum ConnectorKind {
    Blackhole,
    Datagen,
    Filesystem(FormatKind),
    Kafka(kafka::Formats),
    Print,
    Socket(FormatKind),
    UpsertKafka(kafka::Formats),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// When a source ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Its rows are there from the start.
    Stored,
    /// It ends, after rows that must be waited for.
    Bounded,
    /// It ends if the other side says so.
    Open,
    Endless,
}

impl Connector {
    /// `definition` is the table's name in its `CREATE TABLE`, and `used` the place of this use.
    pub fn check(
        table: &Table,
        (properties, definition): (&[Property], Span),
        (direction, used): (Direction, Span),
        bindings: &Bindings,
    ) -> Result<Self> {
        let written = Written { properties: older_names::translate(properties), definition };
        let (name, stored, mut known) =
            (written.fixed(CONNECTOR.name)?, table.stored(), Known::default());
        let kind = ConnectorKind::of(&written, &stored, &mut known)?;
        let options = written.check(&known, &bindings.option_values)?;
        let refuse = |verb: &str, role: &str| {
            Err(Diagnostic::new(
                used,
                format!("`{}` cannot {verb}: '{}' is only a {role}", table.name, name.value),
            ))
        };
        match (kind, direction) {
            (ConnectorKind::Blackhole | ConnectorKind::Print, Direction::Read) => {
                return refuse("be read", "sink");
            }
            (ConnectorKind::Datagen | ConnectorKind::Socket(_), Direction::Write) => {
                return refuse("take rows", "source");
            }
            (ConnectorKind::Blackhole | ConnectorKind::Print, _) => {}
            (ConnectorKind::Datagen, _) => check_datagen(&written, &stored)?,
            (ConnectorKind::Socket(format), _) => written.check_format("", format, &stored)?,
            (ConnectorKind::Filesystem(format), _) => {
                written.check_format("", format, &stored)?;
                check_path(&written)?;
            }
            (ConnectorKind::Kafka(formats) | ConnectorKind::UpsertKafka(formats), _) => {
                kafka::check(&written, formats, table, direction)?;
                if !bindings.has_kafka {
                    return Err(Diagnostic::new(
                        name.span,
                        format!("'{}' needs the feature `kafka`", name.value),
                    )
                    .help("turn it on: `cargo add typed-table --features kafka`"));
                }
            }
        }
        if direction == Direction::Write {
            check_no_schema(&written)?;
        }
        let extent = kind.extent(&written, &stored);
        let connector =
            Self { name: name.value.clone(), kind, extent, options, metadata: Vec::new() };
        Ok(Self { metadata: connector.checked_metadata(table, direction)?, ..connector })
    }

    /// The source or the sink for rows of this type.
    pub fn rust_type(&self, direction: Direction, row: RustType) -> RustType {
        let reading = |source, format| {
            let decoder = match format {
                FormatKind::Csv => "connector::CsvDecoder",
                FormatKind::Debezium => "connector::DebeziumDecoder",
                FormatKind::Json => "connector::JsonDecoder",
                FormatKind::Raw => "connector::RawDecoder",
            };
            RustType::named(source, [row.clone(), RustType::plain(decoder)])
        };
        let writing = |sink| RustType::named("Connected", [RustType::plain(sink)]);
        match (self.kind, direction) {
            (ConnectorKind::Blackhole, _) => RustType::named("connector::BlackholeSink", [row]),
            (ConnectorKind::Print, _) => RustType::named("connector::PrintSink", [row]),
            (ConnectorKind::Datagen, _) => RustType::named("connector::DatagenSource", [row]),
            (ConnectorKind::Socket(format), _) => reading("connector::SocketSource", format),
            (ConnectorKind::Filesystem(format), Direction::Read) => {
                reading("connector::FileSource", format)
            }
            (ConnectorKind::Filesystem(_), Direction::Write) => writing("connector::FileSink"),
            (
                ConnectorKind::Kafka(formats) | ConnectorKind::UpsertKafka(formats),
                Direction::Read,
            ) => reading("connector::KafkaSource", formats.value),
            (ConnectorKind::Kafka(_) | ConnectorKind::UpsertKafka(_), Direction::Write) => {
                writing("connector::KafkaSink")
            }
        }
    }

    /// Whether its records are changes, and not rows.
    pub fn has_changes(&self) -> bool {
        match self.kind {
            ConnectorKind::Blackhole | ConnectorKind::Print | ConnectorKind::UpsertKafka(_) => true,
            ConnectorKind::Datagen => false,
            ConnectorKind::Filesystem(format) | ConnectorKind::Socket(format) => {
                format.has_changes()
            }
            ConnectorKind::Kafka(formats) => formats.value.has_changes(),
        }
    }

    /// Whether a change gives only a key's new row, and not the one before.
    pub fn has_upserts(&self) -> bool {
        matches!(self.kind, ConnectorKind::UpsertKafka(_))
    }

    /// Has it give no more than these rows, if it makes them up.
    pub fn end_after(&mut self, rows: i64) {
        if matches!(self.kind, ConnectorKind::Datagen) {
            self.options = Setup::Call(
                "with_at_most",
                vec![self.options.clone(), Setup::Integer(rows.max(0))],
            );
            self.extent = Extent::Bounded;
        }
    }

    /// Tells its format, if it has one, that an instant with no zone need not be in UTC.
    pub fn read_in_zone(&mut self, zone: &str) {
        if zone != "UTC" && !matches!(self.kind, ConnectorKind::Datagen) {
            self.options = Setup::Call("with_local_zone", vec![self.options.clone()]);
        }
    }

    /// How to give a source an end, if an option does that.
    pub fn way_to_end(&self) -> Option<&'static str> {
        match self.kind {
            ConnectorKind::Datagen => Some("set 'number-of-rows'"),
            ConnectorKind::Filesystem(_) => Some("leave out 'source.monitor-interval'"),
            ConnectorKind::Kafka(_) | ConnectorKind::UpsertKafka(_) => {
                Some("set 'scan.bounded.mode' = 'latest-offset'")
            }
            _ => None,
        }
    }
}

impl ConnectorKind {
    /// Makes the table's options known.
    fn of(written: &Written, stored: &[Field], known: &mut Known) -> Result<Self> {
        known.add("", &[CONNECTOR]);
        let name = written.fixed(CONNECTOR.name)?;
        Ok(match name.value.as_str() {
            "blackhole" => Self::Blackhole,
            "datagen" => {
                known.add("", datagen::KEYS);
                let options = written.literals();
                let keys = |column: &Field| {
                    datagen::keys_of(
                        &datagen::prefix(&column.name),
                        &column.data_type.kind,
                        &options,
                    )
                };
                stored.iter().flat_map(keys).for_each(|(prefix, key)| known.add(&prefix, &[key]));
                Self::Datagen
            }
            "filesystem" => {
                known.add("", filesystem::KEYS);
                known.unsupported = filesystem::UNSUPPORTED;
                Self::Filesystem(written.format("", known)?)
            }
            "kafka" => Self::Kafka(kafka::formats(written, known)?),
            "print" => {
                known.add("", print::KEYS);
                Self::Print
            }
            "socket" => {
                known.add("", socket::KEYS);
                Self::Socket(written.format("", known)?)
            }
            "upsert-kafka" => Self::UpsertKafka(kafka::formats(written, known)?),
            _ => return Err(unknown("connector", name, CONNECTORS, OTHER_CONNECTORS)),
        })
    }

    fn extent(self, written: &Written, stored: &[Field]) -> Extent {
        let options = written.named();
        match self {
            Self::Datagen if datagen::is_bounded(&options, stored) => Extent::Bounded,
            Self::Datagen => Extent::Endless,
            Self::Filesystem(_) if options.is_set(filesystem::MONITOR_INTERVAL) => Extent::Endless,
            Self::Kafka(_) | Self::UpsertKafka(_) if options.is(STOP.mode, "unbounded") => {
                Extent::Endless
            }
            Self::Kafka(_) | Self::UpsertKafka(_) => Extent::Bounded,
            Self::Socket(_) => Extent::Open,
            Self::Blackhole | Self::Filesystem(_) | Self::Print => Extent::Stored,
        }
    }
}

fn check_datagen(written: &Written, stored: &[Field]) -> Result<()> {
    let options = written.literals();
    // What a parameter leaves open is checked when the job starts.
    let settled =
        stored.iter().filter(|column| !written.has_parameter(&datagen::prefix(&column.name)));
    all(settled.map(|column| {
        Recipe::of_column(column, &options).map_err(|objection| written.object(objection))
    }))
    .map(drop)
}

fn check_path(written: &Written) -> Result<()> {
    if let Some(Property { value, binding: None, .. }) = written.find(filesystem::PATH.name)
        && let Some((scheme, _)) = value.value.split_once("://")
        && scheme != "file"
    {
        return Err(Diagnostic::unsupported(value.span, format!("the file system `{scheme}`")));
    }
    Ok(())
}

fn check_no_schema(written: &Written) -> Result<()> {
    for prefix in ["", "value."] {
        if let Some(option) = written.find(&format!("{prefix}{}", debezium::HAS_SCHEMA.name))
            && written.literals().under(prefix).flag(debezium::HAS_SCHEMA)
        {
            return Err(Diagnostic::new(option.key.span, debezium::UNWRITABLE_SCHEMA));
        }
    }
    Ok(())
}
