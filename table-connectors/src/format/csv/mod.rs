//! The `csv` format. Without a header it is Flink's; with one, it reads files as people save them.

mod cell;
mod header;
mod split;

use cell::{CsvCell, Reading};
use split::{Dialect, Fields};
use table_core::ChangeKind;
use table_core::connector::{Options, csv};
use table_runtime::source::{Feed, Scan};
use table_runtime::{Error, ErrorKind, LossKind, Result};

use super::record::Damage;
use super::{Decoded, Format, FromRecord, Lines};

const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct Csv {
    scan: Scan,
    dialect: Dialect,
    reading: Reading,
    allows_comments: bool,
    /// The dialects that a file's header may turn out to have. Empty if files have no header.
    header_dialects: Vec<Dialect>,
    /// `None` until the file's header has been read.
    layout: Option<Layout>,
    fields: Fields,
    damage: Damage,
    empty_rows: u64,
    lines_above_header: u64,
}

/// Where the columns are in a file's records.
struct Layout {
    width: usize,
    /// For each column that the query reads, its field.
    positions: Vec<usize>,
    /// Empty if the file has no header.
    names: Vec<String>,
}

/// What a record that has been split is.
enum Verdict {
    Row,
    /// It lacks fields, which are taken for NULL.
    ShortRow,
    Skipped,
}

impl Format for Csv {
    fn new(options: &Options, scan: Scan) -> Self {
        let dialect = Dialect {
            delimiter: options.character(csv::DELIMITER).unwrap_or(b','),
            quote: options.character(csv::QUOTE).filter(|_| !options.flag(csv::NO_QUOTE)),
            escape: options.character(csv::ESCAPE),
            is_spaced: false,
        };
        let has_header = options.flag(csv::HEADER);
        let header_dialects = match (has_header, options.is_set(csv::DELIMITER)) {
            (false, _) => Vec::new(),
            (true, true) => vec![dialect],
            (true, false) => SEPARATORS.map(|delimiter| Dialect { delimiter, ..dialect }).to_vec(),
        };
        let positions = scan.columns.iter().map(|(position, _)| *position).collect();
        Self {
            dialect,
            reading: Reading {
                null_literal: options.text(csv::NULL_LITERAL).map(str::to_owned),
                element_delimiter: options.character(csv::ELEMENT_DELIMITER).unwrap_or(b';').into(),
                is_loose: has_header,
            },
            allows_comments: options.flag(csv::COMMENTS),
            header_dialects,
            layout: (!has_header).then(|| Layout {
                width: scan.names.len(),
                positions,
                names: Vec::new(),
            }),
            fields: Fields::default(),
            damage: Damage { is_ignored: options.flag(csv::IGNORE_ERRORS), records: 0 },
            empty_rows: 0,
            lines_above_header: 0,
            scan,
        }
    }

    #[inline]
    fn decode<R: FromRecord>(
        &mut self,
        lines: &mut Lines,
        scratch: &mut R,
        feed: &mut impl Feed<R>,
    ) -> Result<Decoded> {
        if lines.rest().is_empty() {
            return Ok(Decoded::NeedsMore);
        }
        if (self.layout.is_none() || self.allows_comments) && self.skip_preamble(lines)? {
            return Ok(Decoded::Record);
        }
        let Some(extent) = self.fields.split(lines.rest(), self.dialect) else {
            return self.open_quote(lines);
        };
        let record = lines.take(extent.bytes, extent.lines);
        let is_ordinary = !self.reading.is_loose
            && extent.fault.is_none()
            && self.layout.as_ref().is_some_and(|layout| layout.width == self.fields.len());
        let verdict = if is_ordinary { Verdict::Row } else { self.judge(record, extent.fault)? };
        let (Some(layout), Verdict::Row | Verdict::ShortRow) = (&self.layout, &verdict) else {
            return Ok(Decoded::Record);
        };
        let cell = |column: usize| CsvCell {
            text: self.fields.get(record, layout.positions[column]),
            data_type: self.scan.columns[column].1.data_type(),
            reading: &self.reading,
        };
        if let Some(row) = self.damage.decode(
            &self.scan.columns,
            cell,
            matches!(verdict, Verdict::ShortRow),
            scratch,
        )? {
            feed.push(ChangeKind::Insert, row)?;
        }
        Ok(Decoded::Record)
    }

    fn start_file(&mut self) {
        self.layout.take_if(|_| !self.header_dialects.is_empty());
    }

    fn losses(&self) -> Vec<(LossKind, u64)> {
        vec![
            (LossKind::Damaged, self.damage.records),
            (LossKind::Empty, self.empty_rows),
            (LossKind::AboveHeader, self.lines_above_header),
        ]
    }
}

impl Csv {
    /// Takes the header or a comment, if one is next.
    fn skip_preamble(&mut self, lines: &mut Lines) -> Result<bool> {
        let first = lines.rest().trim_start_matches(' ');
        if self.allows_comments && first.starts_with(['#', '\n', '\r']) {
            return Ok(lines.take_line().is_some());
        }
        if self.layout.is_some() {
            return Ok(false);
        }
        if lines.rest().trim().is_empty() {
            return Ok(lines.take_line().is_some());
        }
        let header = header::find(lines.rest(), &self.header_dialects, &self.scan)?;
        lines.take(header.extent.0, header.extent.1);
        self.dialect = header.dialect;
        self.lines_above_header += header.lines_above;
        self.layout = Some(Layout {
            width: header.names.len(),
            positions: header.positions,
            names: header.names,
        });
        Ok(true)
    }

    #[cold]
    fn open_quote(&mut self, lines: &mut Lines) -> Result<Decoded> {
        if !lines.is_last {
            return Ok(Decoded::NeedsMore);
        }
        lines.take_line();
        self.damage.skip(Error::new(ErrorKind::Data, "a quote in this record is never closed"))?;
        Ok(Decoded::Record)
    }

    fn judge(&mut self, record: &str, fault: Option<&'static str>) -> Result<Verdict> {
        let Some(Layout { width, names, .. }) = &self.layout else { return Ok(Verdict::Skipped) };
        let (fields, count, is_loose) =
            (|| self.fields.iter(record).map(str::trim), self.fields.len(), self.reading.is_loose);
        if is_loose && fields().all(str::is_empty) {
            self.empty_rows += 1;
            return Ok(Verdict::Skipped);
        }
        // Files that were joined end to end repeat their header.
        if is_loose && *width > 1 && fields().eq(names) {
            return Ok(Verdict::Skipped);
        }
        let has_spare_separators =
            (is_loose || count == width + 1) && fields().skip(*width).all(str::is_empty);
        let needed = if is_loose {
            names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
        } else {
            *width
        };
        let cause = match fault {
            Some(fault) => fault.to_owned(),
            None if count >= needed && (count <= *width || has_spare_separators) => {
                return Ok(Verdict::Row);
            }
            None if count < needed && self.damage.is_ignored => return Ok(Verdict::ShortRow),
            None => {
                let (s, owner) = (
                    if count == 1 { "" } else { "s" },
                    if is_loose { "the header" } else { "the table" },
                );
                format!("this record has {count} field{s}, and {owner} has {width}")
            }
        };
        let error = Error::new(ErrorKind::Data, cause).with_value(record.trim_end());
        self.damage.skip(error).map(|()| Verdict::Skipped)
    }
}
