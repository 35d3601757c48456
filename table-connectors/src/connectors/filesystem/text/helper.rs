//! Decodes chunks of a file on a worker.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use table_core::ChangeKind;
use table_core::connector::Options;
use table_core::persist::Persist;
use table_runtime::io::portion::{Helper, Portion};
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, RecordPlace, Result, Summary};

use super::loan::Ticket;
use crate::codec::{Decoded, Decoder, FromRecord, Typed};
use crate::connectors::filesystem::Shelf;
use crate::framing::Place;
use crate::framing::Sequel;
use crate::framing::Window;

/// The file's path, the number of the chunk's first line, and then the state of the decoder.
pub fn heading(place: &RecordPlace, line: u64, decoder: &impl Decoder) -> Vec<u8> {
    let mut heading = Vec::new();
    (place.to_string(), line).store(&mut heading);
    decoder.save(&mut heading);
    heading
}

pub struct TextHelper<R, D> {
    pub options: Options,
    pub scan: Scan,
    /// The table's path, for the summary.
    pub name: String,
    pub shelf: Arc<Shelf>,
    /// The memory of the last piece that it has fetched.
    pub spare: Vec<u8>,
    pub types: PhantomData<fn() -> (R, D)>,
}

impl<R: FromRecord, D: Decoder> Helper<R> for TextHelper<R, D> {
    fn read(
        &mut self,
        Portion { heading, mut body, ticket }: Portion,
        mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
        summary: &mut Summary,
    ) -> Result<()> {
        let (mut heading, mut decoder) = (&heading[..], D::new(&self.options, self.scan.clone())?);
        let (path, first_line) = <(String, u64)>::load(&mut heading)
            .filter(|_| decoder.restore(&mut heading).is_some())
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::Worker,
                    "a worker cannot read the chunk that it has been sent",
                )
            })?;
        let mut ticket = ticket.and_then(|ticket| ticket.downcast::<Ticket>().ok());
        if let Some(ticket) = &ticket {
            if !ticket.fetch(&mut self.spare, |lines| decoder.can_hand_over(lines)) {
                return Ok(());
            }
            body = std::mem::take(&mut self.spare);
        }
        let (mut window, lost_before) = (Window::new(D::FRAMING), decoder.losses());
        window.start_at(Place { offset: 1, line: first_line, ..Place::UNHASHED_START });
        window.append(body);
        decode_all::<R>(&mut decoder, &mut window, &mut push).map_err(|(line, error)| {
            let line =
                line - first_line + ticket.as_ref().map_or(first_line, |own| own.first_line());
            error.at(RecordPlace::File { path: PathBuf::from(&path), line: Some(line) })
        })?;
        let spare = window.lines.replace(String::new()).into_bytes();
        match &mut ticket {
            Some(ticket) => (ticket.lines, self.spare) = (window.lines.number - first_line, spare),
            None => self.shelf.put_spare(spare),
        }
        for ((kind, rows), (_, before)) in decoder.losses().into_iter().zip(lost_before) {
            summary.add_loss(kind, &self.name, rows - before);
        }
        Ok(())
    }
}

/// An error comes with its line.
#[inline(never)]
pub fn decode_all<R: FromRecord>(
    decoder: &mut impl Decoder,
    window: &mut Window,
    push: &mut impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
) -> Result<(), (u64, Error)> {
    let mut row = Typed::<R>::new(Vec::new());
    loop {
        let line = window.lines.number;
        let decoded = decoder.decode(
            window,
            &mut row.rows(
                #[inline(always)]
                |kind, row| push(kind, row),
            ),
        );
        match decoded.map_err(|error| (line, error))? {
            Decoded::Record => {}
            Decoded::NeedsMore if window.lines.sequel == Sequel::Other => {
                let (line, record) = window.take_other();
                let push: &mut dyn FnMut(ChangeKind, R::Ref<'_>) -> Result<()> = push;
                decoder
                    .decode_other(&record, &mut row.rows(push))
                    .map_err(|error| (line, error))?;
            }
            Decoded::NeedsMore => return Ok(()),
        }
    }
}
