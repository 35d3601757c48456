//! Keeps a source's bookmark up to date, and takes it into and out of a checkpoint.

use std::sync::Arc;

use table_core::persist::{Persist, State};
use table_runtime::io::source::JobStart;
use table_runtime::io::{Format, Rewind, Saved};
use table_runtime::{Error, ErrorKind, LossKind, Result};

use super::{Text, TextSource, Visit};
use crate::codec::Decoder;
use crate::connectors::filesystem::{Bookmark, Status, format_1};
use crate::framing::Window;

impl Text {
    /// Goes on in a file with what the decoder knew when it left that file, such as its header.
    pub(super) fn enter(&mut self, visit: Visit, decoder: &mut impl Decoder) -> Result<()> {
        if let Some(state) = visit.entry.decoder.as_ref().filter(|_| visit.entry.place.offset > 0) {
            let counted = self.losses(decoder);
            decoder.restore(&mut &state[..]).ok_or_else(|| {
                let cause = "the rest of this file cannot be read, since the table's columns or \
                             format do not fit its start; take the file away, or undo that change";
                Error::new(ErrorKind::Checkpoint, cause).at(self.place.clone())
            })?;
            let pairs = counted.into_iter().zip(decoder.losses());
            self.uncounted = pairs.map(|((_, all), (_, own))| all.wrapping_sub(own)).collect();
        }
        self.window.start_at(visit.entry.place);
        self.visit = Some(visit);
        Ok(())
    }

    /// Leaves a file whose end has been decoded.
    pub(super) fn leave_at_end(&mut self, decoder: &mut impl Decoder) -> Result<()> {
        self.update_entry(decoder);
        decoder.end_file().map_err(|error| error.at(self.place.clone()))?;
        self.record(Status::Done);
        self.visit = None;
        Ok(())
    }

    /// Leaves a file that may still be being written. What is not a whole record yet is read again.
    pub(super) fn leave_for_now<D: Decoder>(&mut self, is_cut_short: bool, decoder: &mut D) {
        self.update_entry(decoder);
        let is_whole = decoder.end_file().is_ok() && !is_cut_short && self.window.undecoded() == 0;
        self.record(if is_whole { Status::Done } else { Status::Waiting });
        (self.visit, self.window) = (None, Window::new(D::FRAMING));
    }

    /// The decoder's counts, corrected for the times at which it went back to an earlier state.
    pub(super) fn losses(&self, decoder: &impl Decoder) -> Vec<(LossKind, u64)> {
        let mut losses = decoder.losses();
        for ((_, rows), uncounted) in losses.iter_mut().zip(&self.uncounted) {
            *rows = rows.wrapping_add(*uncounted);
        }
        losses
    }

    fn update_entry(&mut self, decoder: &dyn State) {
        let place = self.place_in_file();
        let Some(Visit { entry, .. }) = &mut self.visit else { return };
        let mut state = Vec::new();
        decoder.save(&mut state);
        // Most files of a table have the same header, and so share one copy of it.
        if *self.last_state != state {
            self.last_state = state.into();
        }
        (entry.place, entry.decoder) = (place, Some(Arc::clone(&self.last_state)));
    }

    fn record(&mut self, status: Status) {
        if let (Some(Visit { name, entry, .. }), Some(shelf)) =
            (&mut self.visit, &self.supply.shelf)
            && shelf.keeps_bookmark()
        {
            entry.status = status;
            shelf.bookmark().files.insert(name.clone(), entry.clone());
        }
    }

    fn save(&mut self, decoder: &dyn State, out: &mut Vec<u8>) {
        self.update_entry(decoder);
        self.record(Status::Begun);
        let Some(shelf) = &self.supply.shelf else { return };
        shelf.absolute_root().store(out);
        shelf.bookmark().store(out);
        self.uncounted.store(out);
        self.damaged.save(out);
        decoder.save(out);
    }

    fn restore(
        &mut self,
        decoder: &mut dyn State,
        line_ends: [u8; 2],
        Saved { mut bytes, format, .. }: Saved<'_>,
    ) -> Result<Option<()>> {
        let loaded = String::load(&mut bytes).zip(Stored::load(format, &mut bytes));
        let (Some(shelf), Some((root, stored))) = (&self.supply.shelf, loaded) else {
            return Ok(None);
        };
        if root != shelf.absolute_root() {
            let cause = format!("it has read {root}, and now reads {}", shelf.absolute_root());
            return Err(Error::new(ErrorKind::Checkpoint, cause));
        }
        let mut blank = Vec::new();
        decoder.save(&mut blank);
        let is_restored =
            self.damaged.restore(&mut bytes).and_then(|()| decoder.restore(&mut bytes)).is_some();
        let restored = (is_restored && bytes.is_empty()).then(|| match stored {
            Stored::Names(names) => Ok((names.upgrade(shelf, decoder, line_ends)?, Vec::new())),
            Stored::Entries(bookmark, uncounted) => Ok((bookmark, uncounted)),
        });
        match restored.transpose() {
            Ok(Some((bookmark, uncounted))) => {
                (*shelf.bookmark(), self.uncounted) = (bookmark, uncounted);
                Ok(Some(()))
            }
            failure => {
                let _ = decoder.restore(&mut &blank[..]);
                failure.map(|_| None)
            }
        }
    }
}

/// What a checkpoint says of the files.
enum Stored {
    Names(format_1::Names),
    Entries(Bookmark, Vec<u64>),
}

impl Stored {
    fn load(format: Format, bytes: &mut &[u8]) -> Option<Self> {
        Some(match format {
            Format::One => Self::Names(Persist::load(bytes)?),
            Format::Two => Self::Entries(Persist::load(bytes)?, Persist::load(bytes)?),
        })
    }
}

impl<R, D: Decoder, Connector> Rewind for TextSource<R, D, Connector> {
    fn prepare(&mut self, start: &JobStart) -> Result<()> {
        self.text.supply.shelf.iter().try_for_each(|shelf| shelf.prepare(start))
    }

    fn save(&mut self, out: &mut Vec<u8>) {
        self.text.save(&self.decoder, out);
    }

    fn restore(&mut self, saved: Saved<'_>) -> Result<Option<()>> {
        let restored = self.text.restore(&mut self.decoder, D::FRAMING.line_ends(), saved)?;
        // The file that it was in may be gone. If it is not, its entry takes the decoder back there.
        Ok(restored.map(|()| _ = self.decoder.end_file()))
    }

    fn news(&mut self) -> Result<Option<String>> {
        self.text.supply.shelf.as_ref().map_or(Ok(None), |shelf| shelf.news())
    }
}
