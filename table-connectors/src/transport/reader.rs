//! The reader of files and connections.

use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use table_core::ChangeKind;
use table_core::connector::Options;
use table_runtime::io::control::Controls;
use table_runtime::io::source::{
    Backlog, Checkpointed, Positions, ReadStatus, ReaderOutput, Saved, Scan, SplitReader,
    WorkerReader,
};
use table_runtime::{Error, ErrorKind, Result, Summary};

use super::cursor::{Cursor, Refill};
use super::subsplit::SubsplitReader;
use super::{ReadAhead, TextSplit};
use crate::codec::{self, Decoded, Decoder, Fault, FromRecord, Typed};
use crate::framing::Sequel;

/// Reads rows `R` with the decoder `D` from splits `S`, each of which has a [`TextSplit`].
pub struct TextReader<R, D, S> {
    cursor: Cursor,
    decoder: D,
    row: Typed<R>,
    /// What a worker's reader is made from, unless this one must decode all records itself.
    setup: Option<(Options, Scan)>,
    splits: PhantomData<fn(S)>,
}

impl<R: FromRecord, D: Decoder, S> TextReader<R, D, S> {
    /// `name` is the path or the address. `files` is `None` for a connection.
    pub fn new(
        name: String,
        files: Option<Arc<ReadAhead>>,
        options: &Options,
        scan: &Scan,
    ) -> Result<Self> {
        let [stored, metadata] = scan.split();
        codec::checked(options, &codec::fields(stored))?;
        Ok(Self {
            setup: (files.is_some() && metadata.is_empty())
                .then(|| (options.clone(), scan.clone())),
            cursor: Cursor::new(name, scan.table, files, D::FRAMING),
            decoder: D::new(options, Scan { columns: stored.to_vec(), ..*scan })?,
            row: Typed::new((0..scan.columns.len()).map(|at| at >= stored.len()).collect()),
            splits: PhantomData,
        })
    }

    /// Reads on. Returns whether the split had more.
    fn poll_refill(
        &mut self,
        split: &mut TextSplit,
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<R>,
    ) -> Poll<Result<bool>> {
        let workers = if self.setup.is_some() { output.workers() } else { None };
        Poll::Ready(match ready!(self.cursor.poll_refill(split, &mut self.decoder, workers, cx))? {
            Refill::Window => Ok(true),
            Refill::Worker(subsplit) => output.hand_off(subsplit).map(|()| true),
            Refill::Finished => Ok(false),
        })
    }

    /// Takes a line that is not UTF-8.
    #[cold]
    fn take_other(&mut self, split: &TextSplit, output: &mut impl ReaderOutput<R>) -> Result<()> {
        let (line, record) = self.cursor.window.take_other();
        // Most formats never call the closure. As a `dyn` it would still be a second caller of the graph,
        // which the compiler would then not inline into the loop.
        let decoded = self
            .decoder
            .decode_other(&record, &mut self.row.rows(|kind, row| output.push(kind, row)));
        output.end_record(|| split.origin_of(line, &record));
        self.end_other(split, (line, &record), decoded)
    }

    fn end_other(
        &mut self,
        split: &TextSplit,
        (line, record): (u64, &[u8]),
        decoded: Result<()>,
    ) -> Result<()> {
        // The decoder would say that the line is not UTF-8, though the file was never meant to be.
        let explained = |error| split.located(split.invalid_line.clone().unwrap_or(error), line);
        if let Some(Fault { error, is_skipped }) = self.decoder.damage().take() {
            self.cursor.damaged.add(&explained(error), record, is_skipped);
        }
        decoded.map_err(explained)
    }
}

impl<R: FromRecord, D: Decoder, S: AsMut<TextSplit>> SplitReader for TextReader<R, D, S> {
    type Split = S;
    type Row = R;

    fn start_splits(&mut self, new: &mut [S]) -> Result<()> {
        let split = new[0].as_mut();
        self.cursor.enter(split, &mut self.decoder)?;
        self.row.give(std::mem::take(&mut split.metadata)).ok_or_else(|| {
            Error::new(ErrorKind::Data, "its metadata does not fit").at(split.origin.clone())
        })
    }

    fn poll_rows(
        &mut self,
        splits: &mut [S],
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<R>,
    ) -> Poll<Result<ReadStatus>> {
        let split = splits[0].as_mut();
        loop {
            let Cursor { damaged, window, .. } = &mut self.cursor;
            let (line, start) = (window.lines.number, window.lines.offset());
            let decoded = self.decoder.decode(
                window,
                &mut self.row.rows(
                    #[inline(always)]
                    |kind: ChangeKind, row| output.push(kind, row),
                ),
            );
            let record =
                || window.lines.decoded_since(start).trim_end_matches(['\r', '\n']).as_bytes();
            output.end_record(|| split.origin_of(line, record()));
            if let Some(Fault { error, is_skipped }) = self.decoder.damage().take() {
                damaged.add(&split.located(error, line), record(), is_skipped);
            }
            match decoded.map_err(|error| split.located(error, line))? {
                Decoded::Record => {}
                Decoded::NeedsMore if self.cursor.window.lines.sequel == Sequel::Other => {
                    self.take_other(split, output)?
                }
                Decoded::NeedsMore if ready!(self.poll_refill(split, cx, output))? => {}
                Decoded::NeedsMore => return Poll::Ready(Ok(ReadStatus::Finished)),
            }
            if !output.wants_more() {
                return Poll::Ready(Ok(ReadStatus::MoreAvailable));
            }
        }
    }

    /// The rest of a file is there, however long its bytes take.
    fn backlog(&mut self) -> Backlog {
        if self.cursor.files.is_some() { Backlog::Possible } else { Backlog::NoneFor(i64::MAX) }
    }

    fn update_positions(&mut self, splits: &mut [S]) {
        splits.iter_mut().for_each(|split| self.cursor.update(split.as_mut(), &self.decoder));
    }

    fn worker_reader(&self) -> Option<impl WorkerReader<R> + use<R, D, S>> {
        let (setup, files) = self.setup.clone().zip(self.cursor.files.clone())?;
        Some(SubsplitReader::<R, D>::new(self.cursor.name.clone(), files, setup))
    }

    fn report(&self, summary: &mut Summary) {
        self.cursor.damaged.report(&self.cursor.name, summary);
        for (kind, rows) in self.cursor.losses(&self.decoder) {
            summary.add_loss(kind, &self.cursor.name, rows);
        }
    }

    fn progress(&self) -> Option<(u64, u64)> {
        self.cursor.progress()
    }

    fn controls(&self, controls: &mut Controls) {
        controls.add_damage(&self.cursor.damaged);
    }
}

/// A new connection continues nothing, so only a reader of files has state.
impl<R, D: Decoder, S> Checkpointed for TextReader<R, D, S> {
    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        if self.cursor.files.is_some() {
            self.cursor.restore(&mut self.decoder, saved.bytes).ok_or_else(Saved::mismatch)?;
            // The file that it was in may be gone. If it is not, its split takes the decoder back there.
            let _ = self.decoder.end_file();
        }
        Ok(())
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.cursor.files.is_some() {
            self.cursor.save(&self.decoder, out);
        }
        Ok(())
    }
}
