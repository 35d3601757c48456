//! What a decoder finds wrong with a record.

use table_runtime::{Error, ErrorKind, Result};

/// If the table ignores parse errors, this holds the fault of the current record for its source.
pub struct Damage {
    pub is_ignored: bool,
    found: Option<Fault>,
}

pub struct Fault {
    /// The first one.
    pub error: Error,
    /// Whether a row is lost.
    pub is_skipped: bool,
}

impl Damage {
    pub fn new(is_ignored: bool) -> Self {
        Self { is_ignored, found: None }
    }

    /// For a record that gives no row.
    #[cold]
    pub fn skip(&mut self, error: Error) -> Result<()> {
        self.forgive(error)?;
        self.found.iter_mut().for_each(|fault| fault.is_skipped = true);
        Ok(())
    }

    /// For a record whose row has NULL for what could not be read.
    #[cold]
    pub fn forgive(&mut self, error: Error) -> Result<()> {
        if !self.is_ignored {
            return Err(error);
        }
        self.found.get_or_insert(Fault { error, is_skipped: false });
        Ok(())
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<Fault> {
        self.found.take_if(|_| true)
    }

    /// The text of a message. `None` if it is skipped.
    #[inline]
    pub fn text<'a>(&mut self, message: &'a [u8]) -> Result<Option<&'a str>> {
        match str::from_utf8(message) {
            Ok(text) => Ok(Some(text.strip_prefix('\u{feff}').unwrap_or(text))),
            Err(_) => {
                let cause = "this message is not UTF-8; for other bytes, use the raw format";
                self.skip(Error::new(ErrorKind::Data, cause)).map(|()| None)
            }
        }
    }
}
