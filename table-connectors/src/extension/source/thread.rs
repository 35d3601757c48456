//! The thread that runs a [`SplitReader`](crate::extension::SplitReader), and turns its records into rows.

use std::time::{Duration, Instant};

use table_core::connector::{CONNECTOR, ChangelogMode, FORMAT, Options};
use table_core::sort::sort_by;
use table_core::{Column, Datum};
use table_runtime::io::background::Handover;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, RecordPlace, Result};

use crate::codec::{self, DynamicDecoder, DynamicRow, Fault};
use crate::extension::reader::{AnyReader, Content};
use crate::extension::{
    ConnectorCode, Next, SourceCode, SourceRecord, TableContext, failed, values,
};

/// How long a reader that has no record is left alone.
const PAUSE: Duration = Duration::from_millis(20);

/// How many records of a split have been read, and what its reader has said after the last.
pub type Position = (u64, Option<Vec<u8>>);

/// What all the threads of a source know.
pub struct Table {
    pub code: SourceCode,
    pub options: Options,
    pub scan: Scan,
    context: TableContext,
    changelog: ChangelogMode,
}

pub enum Event {
    /// Where the reader starts. It could not choose that again if it starts at the latest record.
    Opened(Vec<u8>),
    Record(Decoded),
    /// The split has had no record for this long.
    Quiet(Duration),
}

pub struct Decoded {
    /// Each has the columns of the scan.
    pub rows: Vec<DynamicRow>,
    /// It is empty unless the record is a message.
    pub message: Vec<u8>,
    pub fault: Option<Fault>,
    pub position: Vec<u8>,
}

impl Table {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        let ConnectorCode { source, changelog, .. } = *ConnectorCode::of(&options);
        let mut context = TableContext::new(&options, CONNECTOR);
        context.primary_key = scan.primary_key.to_vec();
        let code = source.expect("the planner has checked that it is a source");
        let table = Self { code, options, scan, context, changelog };
        table.decoder().map(|_| table)
    }

    /// `None` if the connector has no format.
    fn decoder(&self) -> Result<Option<Box<dyn DynamicDecoder>>> {
        let (Some(_), [stored, _]) = (self.options.code(FORMAT), self.scan.split()) else {
            return Ok(None);
        };
        let codec = codec::checked(&self.options, &codec::fields(stored))?;
        codec
            .dynamic_decoder(&self.options, Scan { columns: stored.to_vec(), ..self.scan })
            .map(Some)
    }

    pub fn place(&self, split: &str, record: Option<u64>) -> RecordPlace {
        RecordPlace::Split { table: self.scan.table, split: split.to_owned(), record }
    }

    /// The connector's name, and what it reads.
    pub fn origin(&self) -> Result<String> {
        let origin = (self.code.origin)(&self.options).map_err(failed(ErrorKind::Input))?;
        Ok(format!("{origin} through '{}'", ConnectorCode::of(&self.options).name))
    }

    pub fn splits(&self) -> Result<Vec<String>> {
        let located = |error: Error| error.at(self.place("", None));
        let splits =
            (self.code.splits)(&self.options).map_err(failed(ErrorKind::Input)).map_err(located)?;
        let mut sorted = Vec::from_iter(&splits);
        sort_by(&mut sorted, Ord::cmp);
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(located(Error::new(
                ErrorKind::Input,
                format!("two splits are named `{}`", pair[0]),
            ))),
            None => Ok(splits),
        }
    }

    fn open(&self, split: &str, position: &Position) -> Result<Box<dyn AnyReader>> {
        let opened = (self.code.open)(&self.options, &self.context, split, position.1.as_deref());
        opened.map_err(|error| failed(ErrorKind::Input)(error).at(self.place(split, None)))
    }

    pub fn has_record(&self, split: &str, position: &Position) -> Result<bool> {
        let next = self.open(split, position)?.read();
        let next =
            next.map_err(|error| failed(ErrorKind::Input)(error).at(self.place(split, None)))?;
        Ok(!matches!(next, Next::End))
    }

    /// Reads a split to its end, or until the job has gone.
    pub fn read(
        &self,
        split: &str,
        position: &Position,
        handover: &mut Handover<Event>,
    ) -> Result<()> {
        let (mut reader, mut decoder) = (self.open(split, position)?, self.decoder()?);
        let (mut number, mut quiet_since) = (position.0 + 1, None);
        if !handover.give(Event::Opened(reader.position())) {
            return Ok(());
        }
        loop {
            let located = |error: Error| error.at(self.place(split, Some(number)));
            let goes_on = match reader.read().map_err(failed(ErrorKind::Input)).map_err(located)? {
                Next::Record(record) => {
                    let decoded = self
                        .decode(record, decoder.as_deref_mut(), reader.position())
                        .map_err(located)?;
                    (number, quiet_since) = (number + 1, None);
                    handover.give(Event::Record(decoded))
                }
                Next::Pending => {
                    let quiet = quiet_since.get_or_insert_with(Instant::now).elapsed();
                    handover.give(Event::Quiet(quiet)) && handover.pause(PAUSE)
                }
                Next::End => false,
            };
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn decode(
        &self,
        SourceRecord { content, metadata }: SourceRecord,
        decoder: Option<&mut (dyn DynamicDecoder + 'static)>,
        position: Vec<u8>,
    ) -> Result<Decoded> {
        let [stored, wanted] = self.scan.split();
        let (mut rows, message, fault) = match (content, decoder) {
            (Content::Message(message), Some(decoder)) => {
                (decoder.decode(Some(&message))?, message, decoder.damage().take())
            }
            (Content::Message(_), None) => {
                let cause = "the reader has given a message, and its descriptor has no `format`";
                return Err(Error::new(ErrorKind::Input, cause));
            }
            (Content::Change(kind, row), _) => {
                values::check_kind(kind, self.changelog)?;
                (
                    vec![(kind, values::project(row, self.context.columns(), stored)?)],
                    Vec::new(),
                    None,
                )
            }
        };
        let value = |(_, column): &(usize, Column)| {
            let given = metadata.iter().rfind(|(key, _)| *key == column.name());
            values::checked(given.map_or(Datum::Null, |(_, value)| value.clone()), column)
        };
        let metadata = wanted.iter().map(value).collect::<Result<Vec<_>>>()?;
        rows.iter_mut().for_each(|(_, row)| row.extend_from_slice(&metadata));
        Ok(Decoded { rows, message, fault, position })
    }
}
