//! The `filesystem` connector as a source. A thread reads ahead, and the driver's decodes.

mod csv_file;
mod reader;
mod window;

use std::future::Future;
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

pub use csv_file::CsvFile;
use reader::{Chunk, Reader};
use table_core::connector::{Options, filesystem};
use table_runtime::background::{Background, Outcome};
use table_runtime::late::Origin;
use table_runtime::source::{Feed, Pulled, Scan, Source};
use table_runtime::{Error, Result, Summary};
use window::Window;

use crate::format::{Decoded, Format, FromRecord};

/// Reads a file, or the files below a directory in the order of their names.
pub struct FileSource<R, F> {
    files: Files,
    format: F,
    /// Holds what a row cannot borrow from the file, such as a string that had escapes.
    scratch: R,
}

/// The part that does not depend on the row's type.
struct Files {
    root: PathBuf,
    current: PathBuf,
    window: Window,
    thread: Background,
    reading: Option<Outcome<(Reader, Result<Option<Chunk>>)>>,
}

impl<R: FromRecord, F: Format> FileSource<R, F> {
    pub fn new(options: Options, scan: Scan) -> Self {
        let path = options.text(filesystem::PATH).unwrap_or_default();
        let path = path.strip_prefix("file://").or(path.strip_prefix("file:")).unwrap_or(path);
        Self::at(path.into(), &options, scan)
    }

    fn at(root: PathBuf, options: &Options, scan: Scan) -> Self {
        let files = Files {
            current: root.clone(),
            root,
            window: Window::default(),
            thread: Background::default(),
            reading: None,
        };
        Self { files, format: F::new(options, scan), scratch: R::default() }
    }
}

/// What [`Files::poll_refill`] has found.
enum Refill {
    SameFile,
    NewFile,
    End,
}

impl Files {
    fn poll_refill(&mut self, cx: &mut Context<'_>) -> Poll<Result<Refill>> {
        self.window.check().map_err(|error| self.located(error, self.window.lines.number))?;
        let mut reading =
            self.reading.take().unwrap_or_else(|| self.read_ahead(Reader::new(self.root.clone())));
        let Poll::Ready(read) = Pin::new(&mut reading).poll(cx) else {
            self.reading = Some(reading);
            return Poll::Pending;
        };
        let (reader, chunk) = read.map_err(|error| Error::io("start reading", error))?;
        let Some(Chunk { starts, bytes, is_last }) = chunk? else {
            return Poll::Ready(Ok(Refill::End));
        };
        self.reading = Some(self.read_ahead(reader));
        let refill = match starts {
            Some(path) => {
                (self.current, self.window) = (path, Window::default());
                Refill::NewFile
            }
            None => Refill::SameFile,
        };
        self.window.append(&bytes, is_last);
        Poll::Ready(Ok(refill))
    }

    fn read_ahead(&mut self, mut reader: Reader) -> Outcome<(Reader, Result<Option<Chunk>>)> {
        self.thread.run(move || {
            let chunk = reader.next_chunk();
            Ok((reader, chunk))
        })
    }

    /// Of the record that starts at this offset, and has just been decoded.
    #[cold]
    fn origin(&self, line: u64, start: usize) -> Origin {
        let record = self.window.lines.decoded_since(start).trim_end_matches(['\r', '\n']);
        Origin::File { path: self.current.clone(), line, record: record.to_owned() }
    }

    #[cold]
    fn located(&self, error: Error, line: u64) -> Error {
        error.in_file(&self.current, Some(line))
    }
}

impl<R: FromRecord, F: Format> Source<R> for FileSource<R, F> {
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        loop {
            let lines = &mut self.files.window.lines;
            let (line, start) = (lines.number, lines.offset());
            let decoded = self.format.decode(lines, &mut self.scratch, feed);
            feed.set_late_rows_aside(|| self.files.origin(line, start));
            match decoded {
                Ok(Decoded::Record) if feed.wants_more() => {}
                Ok(Decoded::Record) => return Poll::Ready(Ok(Pulled::Enough)),
                Ok(Decoded::NeedsMore) => match ready!(self.files.poll_refill(cx))? {
                    Refill::SameFile => {}
                    Refill::NewFile => self.format.start_file(),
                    Refill::End => return Poll::Ready(Ok(Pulled::End)),
                },
                Err(error) => return Poll::Ready(Err(self.files.located(error, line))),
            }
        }
    }

    fn is_live(&self) -> bool {
        false
    }

    fn report(&self, summary: &mut Summary) {
        for (kind, rows) in self.format.losses() {
            summary.add_loss(kind, self.files.root.display(), rows);
        }
    }
}
