//! A source of lines, from files or from a socket. A thread reads ahead, and the driver's decodes.

mod helper;
mod loan;
mod position;
mod recap;

use std::convert::Infallible;
use std::fs::File;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, ready};

use crate::framing::{Place, Window};
use encoding_rs::Encoding;
use loan::Loan;
pub use recap::recap;
use table_core::connector::Options;
use table_core::{ChangeKind, Datum};
use table_runtime::flow::damaged::DamageLog;
use table_runtime::flow::late::Origin;
use table_runtime::io::Rewind;
use table_runtime::io::background::{Worker, may_block};
use table_runtime::io::control::Controls;
use table_runtime::io::portion::{Helper, Portion, Reach};
use table_runtime::io::source::{Feed, Pulled, Scan, Source};
use table_runtime::{Error, ErrorKind, RecordPlace, Result, Summary};

use crate::codec::{self, Decoded, Decoder, Fault, FromRecord, Typed};
use crate::connectors::filesystem::charset::{INVALID_BYTE, invalid_line};
use crate::connectors::filesystem::chunks::{Chunks, KEPT_BYTES, PORTION_BYTES};
use crate::connectors::filesystem::{Entry, Name, Shelf};
use crate::framing::Sequel;

const BYTES_BETWEEN_LOANS: u64 = 4 << 20;

/// What the thread hands over.
pub enum Piece {
    /// A file or a connection starts. Its rows have this metadata.
    Start(RecordPlace, Vec<Datum>, Option<Box<Visit>>),
    Bytes(Vec<u8>),
    End,
    /// In the place of the end of a file that may still be being written. It is cut short if the
    /// thread knows that the bytes so far are not all.
    Pause {
        is_cut_short: bool,
    },
    /// In the place of its bytes and its end, a file for the job to read.
    File(Chunks<File>),
    /// The job drops it, which tells the thread that all earlier pieces have been dealt with.
    Receipt(mpsc::Sender<Infallible>),
}

/// A file that the job is to read, from the place in its entry on.
pub struct Visit {
    pub name: Name,
    pub entry: Entry,
    /// What its text was turned into UTF-8 from, if anything.
    pub encoding: Option<&'static Encoding>,
    /// If its text is its bytes: how many bytes other files had before it, and how many it has.
    pub extent: Option<Range<u64>>,
}

/// Where the pieces come from.
pub struct Supply {
    pub pieces: Worker<Piece>,
    /// The path or address, for the summary.
    pub name: String,
    pub is_live: bool,
    /// `None` unless it reads files, which it can go back in.
    pub shelf: Option<Arc<Shelf>>,
}

/// Reads rows `R` with the decoder `D`. Each `Connector` has a constructor of its own.
pub struct TextSource<R, D, Connector> {
    text: Text,
    decoder: D,
    row: Typed<R>,
    connector: PhantomData<Connector>,
}

/// The part that does not depend on the row's type.
struct Text {
    supply: Supply,
    place: RecordPlace,
    window: Window,
    damaged: DamageLog,
    /// The file that it is in. Its entry is brought up to date only for a checkpoint, and on leaving.
    visit: Option<Visit>,
    /// The decoder's state in the entry that was last brought up to date.
    last_state: Arc<[u8]>,
    /// What must be added to each of the decoder's counts of losses. It wraps.
    uncounted: Vec<u64>,
    file: Option<Chunks<File>>,
    /// While workers read that file, the window stands still.
    loan: Option<Loan>,
    /// The offset before which the file is not lent again, since each return stalls the workers.
    next_loan: u64,
    /// What a helper is made from, unless rows have metadata, which only this source knows.
    setup: Option<(Options, Scan)>,
}

impl<R: FromRecord, D: Decoder, Connector> TextSource<R, D, Connector> {
    pub fn with_supply(supply: Supply, options: &Options, scan: &Scan) -> Result<Self> {
        let [stored, _] = scan.split();
        codec::checked(options, &codec::fields(stored))?;
        let text = Text {
            supply,
            place: RecordPlace::Input { table: scan.table, row: 0 },
            window: Window::new(D::FRAMING),
            damaged: DamageLog::new(scan.table),
            visit: None,
            last_state: Arc::default(),
            uncounted: Vec::new(),
            file: None,
            loan: None,
            next_loan: 0,
            setup: (stored.len() == scan.columns.len()).then(|| (options.clone(), scan.clone())),
        };
        Ok(Self {
            text,
            decoder: D::new(options, Scan { columns: stored.to_vec(), ..*scan })?,
            row: Typed::new((0..scan.columns.len()).map(|at| at >= stored.len()).collect()),
            connector: PhantomData,
        })
    }

    /// Reads on. Returns whether there was more.
    fn poll_refill(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<bool>> {
        let Self { text, decoder, row, .. } = self;
        if let Some(portion) = ready!(text.poll_loan(cx))? {
            return Poll::Ready(feed.push_portion(portion).map(|()| true));
        }
        if text.window.lines.sequel == Sequel::End {
            text.leave_at_end(decoder)?;
        }
        text.window.check_size().map_err(|error| text.located(error, text.window.lines.number))?;
        let reach =
            feed.takes_portions().filter(|_| text.setup.is_some() && text.supply.shelf.is_some());
        let hands_over = reach.is_some();
        match ready!(text.poll_piece(cx, if hands_over { PORTION_BYTES } else { KEPT_BYTES }))? {
            Some(Piece::Bytes(body))
                if hands_over
                    && text.window.is_all_lines(&body)
                    && !(text.encoding().is_some() && body.contains(&INVALID_BYTE))
                    && decoder.can_hand_over(&body) =>
            {
                let heading = helper::heading(&text.place, text.window.lines.number, decoder);
                text.window.pass(&body);
                // Only a file that has had such a chunk is likely to have more.
                if reach == Some(Reach::OwnProcess) {
                    text.lend(&heading);
                }
                feed.push_portion(Portion { heading, body, ticket: None })?;
            }
            Some(Piece::File(file)) => text.file = Some(file),
            Some(Piece::Start(place, metadata, visit)) => {
                (text.place, text.window, text.next_loan) = (place, Window::new(D::FRAMING), 0);
                visit.into_iter().try_for_each(|visit| text.enter(*visit, decoder))?;
                row.give(metadata).ok_or_else(|| {
                    Error::new(ErrorKind::Data, "its metadata does not fit").at(text.place.clone())
                })?;
            }
            Some(Piece::Bytes(bytes)) => {
                let spare = text.window.append(bytes);
                text.supply
                    .shelf
                    .iter()
                    .zip([spare])
                    .for_each(|(shelf, spare)| shelf.put_spare(spare));
            }
            Some(Piece::End) => text.window.end(),
            Some(Piece::Pause { is_cut_short }) => text.leave_for_now(is_cut_short, decoder),
            Some(Piece::Receipt(receipt)) => drop(receipt),
            None => return Poll::Ready(Ok(false)),
        }
        Poll::Ready(Ok(true))
    }

    #[cold]
    fn take_other(&mut self, feed: &mut impl Feed<R>) -> Result<()> {
        let (line, record) = self.text.window.take_other();
        let decoded = self
            .decoder
            .decode_other(&record, &mut self.row.rows(|kind, row| feed.push(kind, row)));
        // The decoder would say that the line is not UTF-8, though the file was never meant to be.
        let encoding = self.text.encoding();
        let explained = |error| encoding.map_or(error, invalid_line);
        let fault = self.decoder.damage().take();
        let fault = fault.map(|fault| Fault { error: explained(fault.error), ..fault });
        Text::settle(&self.text.place, &mut self.text.damaged, (line, || &record[..]), fault, feed);
        decoded.map_err(|error| self.text.located(explained(error), line))
    }
}

impl Text {
    /// `size` is that of a chunk, if the job reads it itself.
    fn poll_piece(&mut self, cx: &mut Context<'_>, size: usize) -> Poll<Result<Option<Piece>>> {
        let (Some(file), Some(shelf)) = (&mut self.file, &self.supply.shelf) else {
            self.supply
                .shelf
                .iter()
                .for_each(|shelf| shelf.is_read_by_job.store(may_block(), Relaxed));
            return self.supply.pieces.poll_next(cx);
        };
        let chunk = file.next(shelf.take_spare(), size);
        let chunk =
            chunk.map_err(|error| Error::io("read the file", error).at(self.place.clone()))?;
        self.file.take_if(|_| chunk.is_empty());
        Poll::Ready(Ok(Some(if chunk.is_empty() { Piece::End } else { Piece::Bytes(chunk) })))
    }

    fn lend(&mut self, heading: &[u8]) {
        let place = self.window.place();
        if let (Some(chunks), Some(extent)) = (&self.file, self.extent())
            && place.offset >= self.next_loan
        {
            let length = extent.end - extent.start;
            self.loan = Loan::new(chunks.file(), place, length, heading.to_vec());
        }
    }

    /// `None` if the file is not lent, or has come back.
    fn poll_loan(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Portion>>> {
        let (Some(loan), Some(chunks)) = (&mut self.loan, &mut self.file) else {
            return Poll::Ready(Ok(None));
        };
        let portion = ready!(loan.poll_portion(cx));
        if portion.is_none() {
            let place = loan.place();
            chunks
                .seek(place.offset)
                .map_err(|error| Error::io("seek in the file", error).at(self.place.clone()))?;
            self.window.start_at(place);
            (self.loan, self.next_loan) = (None, place.offset + BYTES_BETWEEN_LOANS);
        }
        Poll::Ready(Ok(portion))
    }

    /// Where the next record starts.
    fn place_in_file(&self) -> Place {
        self.loan.as_ref().map_or_else(|| self.window.place(), Loan::place)
    }

    fn extent(&self) -> Option<&Range<u64>> {
        self.visit.as_ref()?.extent.as_ref()
    }

    fn encoding(&self) -> Option<&'static Encoding> {
        self.visit.as_ref()?.encoding
    }

    /// Tells of the record that has just been decoded, if it was late or damaged.
    #[inline(always)]
    fn settle<'a, R: FromRecord>(
        place: &RecordPlace,
        damaged: &mut DamageLog,
        (line, record): (u64, impl Fn() -> &'a [u8]),
        fault: Option<Fault>,
        feed: &mut impl Feed<R>,
    ) {
        let place = || place.clone().at_line(line);
        feed.set_late_rows_aside(|| Origin::Record {
            place: place(),
            text: String::from_utf8_lossy(record()).into_owned(),
        });
        if let Some(Fault { error, is_skipped }) = fault {
            damaged.add(&error.at(place()), record(), is_skipped);
        }
    }

    #[cold]
    fn located(&self, error: Error, line: u64) -> Error {
        error.at(self.place.clone().at_line(line))
    }
}

impl<R: FromRecord, D: Decoder, Connector> Source<R> for TextSource<R, D, Connector> {
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        loop {
            let Text { place, damaged, window, .. } = &mut self.text;
            let (line, start) = (window.lines.number, window.lines.offset());
            let decoded = self.decoder.decode(
                window,
                &mut self.row.rows(
                    #[inline(always)]
                    |kind: ChangeKind, row| feed.push(kind, row),
                ),
            );
            let record =
                || window.lines.decoded_since(start).trim_end_matches(['\r', '\n']).as_bytes();
            Text::settle(place, damaged, (line, record), self.decoder.damage().take(), feed);
            match decoded.map_err(|error| self.text.located(error, line))? {
                Decoded::Record => {}
                Decoded::NeedsMore if self.text.window.lines.sequel == Sequel::Other => {
                    self.take_other(feed)?
                }
                Decoded::NeedsMore if ready!(self.poll_refill(cx, feed))? => {}
                Decoded::NeedsMore => return Poll::Ready(Ok(Pulled::End)),
            }
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
    }

    fn is_live(&self) -> bool {
        self.text.supply.is_live
    }

    fn report(&self, summary: &mut Summary) {
        self.text.damaged.report(&self.text.supply.name, summary);
        for (kind, rows) in self.text.losses(&self.decoder) {
            summary.add_loss(kind, &self.text.supply.name, rows);
        }
    }

    fn controls(&self, controls: &mut Controls) {
        controls.add_damage(&self.text.damaged);
    }

    fn helper(&self) -> Option<impl Helper<R> + use<R, D, Connector>> {
        let Text { supply: Supply { name, shelf, .. }, setup, .. } = &self.text;
        let ((options, scan), shelf) = setup.clone().zip(shelf.clone())?;
        Some(helper::TextHelper::<R, D> {
            options,
            scan,
            name: name.clone(),
            shelf,
            spare: Vec::new(),
            types: PhantomData,
        })
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        self.text.supply.shelf.is_some().then_some(self)
    }

    fn progress(&self) -> Option<(u64, u64)> {
        let shelf = self.text.supply.shelf.as_ref()?;
        // The thread's own count runs ahead.
        let decoded =
            self.text.extent().map(|extent| extent.start + self.text.place_in_file().offset);
        Some((decoded.unwrap_or(shelf.bytes_read.load(Relaxed)), shelf.bytes.load(Relaxed)))
            .filter(|(_, all)| *all > 0)
    }
}
