//! The `csv` format. Without a header its records are Flink's; with one, it reads files as people save them.

pub mod builder;
mod cell;
mod columns;
pub mod descriptor;
mod encode;
mod formula;
mod header;
mod layout;
mod split;
mod state;

use cell::Reading;
use columns::Columns;
use encode::CsvEncoder;
use layout::{Layout, Tolerance, Verdict};
use split::{Dialect, Fields};

use self::descriptor as csv;
use table_core::connector::Options;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, LossKind, Result};

use crate::codec::conventions::{Conventions, Sample, Stated};
use crate::codec::spelling::date;
use crate::codec::{Codec, Damage, Decoded, Decoder, Rows, not_utf8};
use crate::framing::lines::count_line_ends;
use crate::framing::marks::{Alphabet, Marked};
use crate::framing::{Lines, Sequel, Window};

pub static CODEC: &Codec = &Codec::new::<CsvDecoder, CsvEncoder>(&descriptor::DESCRIPTOR);

const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct CsvDecoder {
    scan: Scan,
    dialect: Dialect,
    /// `None` until the dialect is sure, and wherever a line has to be looked at more closely.
    alphabet: Option<Alphabet>,
    reading: Reading,
    tolerance: Tolerance,
    allows_comments: bool,
    first_line: FirstLine,
    is_at_start: bool,
    /// Whether the next line still belongs to a record that is not UTF-8.
    is_in_skipped_quotes: bool,
    layout: Layout,
    conventions: Conventions,
    fields: Fields,
    damage: Damage,
    empty_rows: u64,
    lines_above_header: u64,
    repeated_headers: u64,
}

/// What a file starts with.
enum FirstLine {
    Record,
    Ignored,
    /// A header, which may turn out to have any of these dialects.
    Header(Vec<Dialect>),
}

impl Decoder for CsvDecoder {
    fn new(options: &Options, scan: Scan) -> Result<Self> {
        let dialect = Dialect::new(options);
        let first_line = match (options.flag(csv::HEADER), options.is_set(csv::DELIMITER)) {
            (false, _) if options.flag(csv::IGNORE_FIRST_LINE) => FirstLine::Ignored,
            (false, _) => FirstLine::Record,
            (true, true) => FirstLine::Header(vec![dialect]),
            (true, false) => FirstLine::Header(
                SEPARATORS.map(|delimiter| Dialect { delimiter, ..dialect }).to_vec(),
            ),
        };
        let stated = Stated::new(options, csv::DECIMAL_MARK, csv::DATE_ORDER);
        let doubt = dialect.point_doubt(options.flag(csv::HEADER));
        Ok(Self {
            dialect,
            alphabet: None,
            reading: Reading::new(options),
            tolerance: Tolerance::new(options),
            allows_comments: options.flag(csv::COMMENTS),
            first_line,
            is_at_start: true,
            is_in_skipped_quotes: false,
            layout: Layout::by_position(&scan),
            conventions: Conventions::new(stated, &scan.columns, doubt),
            fields: Fields::default(),
            damage: Damage::new(options.flag(csv::IGNORE_ERRORS)),
            empty_rows: 0,
            lines_above_header: 0,
            repeated_headers: 0,
            scan,
        })
    }

    #[inline(always)]
    fn decode(&mut self, window: &mut Window, rows: &mut impl Rows) -> Result<Decoded> {
        let lines = &mut window.lines;
        self.conventions.review();
        let fits = |line: Marked<'_>| {
            line.len() == self.layout.width
                && (!self.reading.is_loose || self.layout.is_surely_row(line))
        };
        let (line, quoted) =
            match self.alphabet.and_then(|alphabet| lines.take_marked(alphabet, fits)) {
                Some(line) => (line, &[][..]),
                None => match self.split_next(lines)? {
                    Some(decoded) => return Ok(decoded),
                    None => (self.fields.marked(), self.fields.quoted()),
                },
            };
        let Self { layout, reading, conventions, scan, damage, .. } = self;
        Columns { layout, reading, conventions, scan }
            .give(line, quoted, rows, damage)
            .map(|()| Decoded::Record)
    }

    fn decode_other(&mut self, record: &[u8], _: &mut impl Rows) -> Result<()> {
        self.skip_other(record)
    }

    fn decode_message(&mut self, message: Option<&[u8]>, rows: &mut impl Rows) -> Result<()> {
        let Some(text) = message.map_or(Ok(None), |bytes| self.damage.text(bytes))? else {
            return Ok(());
        };
        let Some(extent) = self.fields.split(text, self.dialect) else {
            return self.damage.skip(unclosed_quote());
        };
        let has_more = !text[extent.bytes..].trim_ascii().is_empty();
        if !self.is_row(
            text,
            extent.fault.or(has_more.then_some("this message holds more than one record")),
        )? {
            return Ok(());
        }
        self.conventions.stop_learning();
        self.conventions.review();
        let Self { layout, reading, conventions, scan, fields, damage, .. } = self;
        let columns = Columns { layout, reading, conventions, scan };
        columns.give(fields.marked(), fields.quoted(), rows, damage)
    }

    #[inline(always)]
    fn damage(&mut self) -> &mut Damage {
        &mut self.damage
    }

    fn can_hand_over(&self, lines: &[u8]) -> bool {
        let may_show_mark = || {
            let may_have_commas = match self.dialect.delimiter {
                b',' => !self.dialect.has_no_quotes(lines),
                _ => lines.contains(&b','),
            };
            may_have_commas || lines.contains(&b'.')
        };
        !self.is_at_start
            && !self.allows_comments
            && self.dialect.alphabet().is_some()
            && !self.damage.is_ignored
            && self.dialect.closes_all_quotes(lines)
            && !self.conventions.could_learn(may_show_mark, || date::may_end_with_year(lines))
    }

    fn end_file(&mut self) -> Result<()> {
        (self.is_at_start, self.is_in_skipped_quotes, self.alphabet) = (true, false, None);
        Ok(())
    }

    fn losses(&self) -> Vec<(LossKind, u64)> {
        vec![
            (LossKind::Empty, self.empty_rows),
            (LossKind::AboveHeader, self.lines_above_header),
            (LossKind::RepeatedHeader, self.repeated_headers),
        ]
    }
}

impl CsvDecoder {
    /// Takes the next record the general way. `None` if it is a row, whose fields are then at hand.
    fn split_next(&mut self, lines: &mut Lines) -> Result<Option<Decoded>> {
        if lines.rest().is_empty() {
            return Ok(Some(Decoded::NeedsMore));
        }
        if self.is_in_skipped_quotes {
            let line = lines.take_line().unwrap_or_default();
            return self.skip_other(line.as_bytes()).map(|()| Some(Decoded::Record));
        }
        if (self.is_at_start || self.allows_comments)
            && let Some(decoded) = self.skip_preamble(lines)?
        {
            return Ok(Some(decoded));
        }
        self.alphabet = self.dialect.alphabet().filter(|_| !self.allows_comments);
        let Some(extent) = self.fields.split(lines.rest(), self.dialect) else {
            return self.open_quote(lines).map(Some);
        };
        // A stray quote has paired with one of a later record, and those between may be whole.
        if let Some(fault) = extent.fault.filter(|_| extent.lines > 1) {
            let error = Error::new(ErrorKind::Data, fault)
                .with_value(lines.take_line().unwrap_or_default());
            return self.damage.skip(error).map(|()| Some(Decoded::Record));
        }
        let is_row = self.is_row(lines.take(extent.bytes, extent.lines), extent.fault)?;
        Ok((!is_row).then_some(Decoded::Record))
    }

    fn skip_other(&mut self, record: &[u8]) -> Result<()> {
        let quotes = record.iter().filter(|byte| Some(**byte) == self.dialect.quote).count();
        self.is_in_skipped_quotes ^= quotes % 2 == 1;
        self.alphabet = None;
        self.damage.skip(not_utf8())
    }

    /// `record` has just been split.
    fn is_row(&mut self, record: &str, fault: Option<&'static str>) -> Result<bool> {
        if !self.reading.is_loose && fault.is_none() && self.layout.width == self.fields.len() {
            return Ok(true);
        }
        let error =
            |cause: String| Error::new(ErrorKind::Data, cause).with_value(record.trim_end());
        let judged = || self.layout.judge((&self.fields, record), &self.reading, self.tolerance);
        match fault.map_or_else(judged, |fault| Verdict::Unusable(fault.to_owned())) {
            Verdict::Row => return Ok(true),
            Verdict::ShortRow(cause) => return self.damage.forgive(error(cause)).map(|()| true),
            Verdict::Unusable(cause) => self.damage.skip(error(cause))?,
            Verdict::Empty => self.empty_rows += 1,
            Verdict::Header => self.repeated_headers += 1,
            Verdict::OtherHeader => {
                return Err(error(
                    "this line is the header in another order; put each part in a file of its own"
                        .into(),
                ));
            }
        }
        Ok(false)
    }

    /// Takes the header or a comment. `None` if a record is next.
    fn skip_preamble(&mut self, lines: &mut Lines) -> Result<Option<Decoded>> {
        let skip_line = |lines: &mut Lines| Ok(lines.take_line().map(|_| Decoded::Record));
        if self.allows_comments
            && lines.rest().trim_start_matches(' ').starts_with(['#', '\n', '\r'])
        {
            return skip_line(lines);
        }
        let header = match &self.first_line {
            _ if !self.is_at_start => return Ok(None),
            FirstLine::Record | FirstLine::Ignored => {
                let is_ignored = matches!(self.first_line, FirstLine::Ignored);
                let ignored = lines.peek_line().filter(|_| is_ignored).map_or(0, str::len);
                if self.sample(lines, ignored) == Decoded::NeedsMore {
                    return Ok(Some(Decoded::NeedsMore));
                }
                self.is_at_start = false;
                return if is_ignored { skip_line(lines) } else { Ok(None) };
            }
            FirstLine::Header(_) if lines.rest().trim().is_empty() => return skip_line(lines),
            FirstLine::Header(dialects) => {
                header::find(lines.rest(), dialects, &self.scan, &self.reading)
            }
        };
        if header.is_err()
            && lines.sequel != Sequel::End
            && count_line_ends(lines.rest()) <= header::SEARCHED_LINES
        {
            return Ok(Some(Decoded::NeedsMore));
        }
        let header = header?;
        (self.dialect, self.reading.quotes_mean_text) = (header.dialect, !header.is_quoted);
        self.layout = Layout::of_header(header.names, header.positions);
        if self.sample(lines, header.extent.0) == Decoded::NeedsMore {
            return Ok(Some(Decoded::NeedsMore));
        }
        lines.take(header.extent.0, header.extent.1);
        self.is_at_start = false;
        self.lines_above_header += header.lines_above;
        Ok(Some(Decoded::Record))
    }

    fn has_header(&self) -> bool {
        matches!(self.first_line, FirstLine::Header(_))
    }

    fn forget_conventions(&mut self) {
        let doubt = self.dialect.point_doubt(self.has_header());
        self.conventions.start_file(&self.scan.columns, doubt);
    }

    /// Learns the conventions of a new file from its first records, which follow `start` bytes.
    fn sample(&mut self, lines: &Lines, start: usize) -> Decoded {
        let mut records = &lines.rest()[start..];
        self.forget_conventions();
        let mut sample = Sample::new(self.scan.columns.len());
        let Self { layout, reading, conventions, scan, fields, damage, .. } = self;
        let columns = Columns { layout, reading, conventions, scan };
        while !sample.is_full()
            && !records.is_empty()
            && let Some(extent) = fields.split(records, self.dialect)
        {
            let is_comment =
                self.allows_comments && records.trim_start_matches(' ').starts_with('#');
            let verdict = layout.judge((fields, &records[..extent.bytes]), reading, self.tolerance);
            if matches!(verdict, Verdict::Row) && extent.fault.is_none() && !is_comment {
                // A sample takes any record.
                let _ = columns.give(fields.marked(), fields.quoted(), &mut sample, damage);
            }
            records = &records[extent.bytes..];
        }
        if sample.wants_more(lines, &self.conventions) {
            return Decoded::NeedsMore;
        }
        sample.teach(&self.conventions);
        if !self.has_header() {
            sample.settle(&self.conventions);
        }
        Decoded::Record
    }

    #[cold]
    fn open_quote(&mut self, lines: &mut Lines) -> Result<Decoded> {
        if lines.sequel != Sequel::End {
            return Ok(Decoded::NeedsMore);
        }
        lines.take_line();
        self.damage.skip(unclosed_quote()).map(|()| Decoded::Record)
    }
}

fn unclosed_quote() -> Error {
    Error::new(ErrorKind::Data, "a quote in this record is never closed")
}
