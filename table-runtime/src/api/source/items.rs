//! The items of streams and iterators of a user's structs, and how they become rows.

use std::rc::Rc;
use std::sync::Arc;

use table_core::{Change, InputEvent, InputType, Lend};

use super::Pick;
use super::digest::Digester;
use crate::flow::Watermark;
use crate::flow::late::Origin;
use crate::io::source::{ReaderOutput, Scan};
use crate::{Error, ErrorKind, Result};

/// An item of a stream or iterator that holds a row of the table `T`, or an error.
#[doc(hidden)]
pub trait Item<T> {
    fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()>;
}

macro_rules! holders {
    ($($holder:ty),*) => {$(
        impl<T> Item<T> for $holder {
            #[inline(always)]
            fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()> {
                read(&self)
            }
        }

        impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> Item<T> for Result<$holder, E> {
            #[inline(always)]
            fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()> {
                match self {
                    Ok(holder) => read(&holder),
                    Err(error) => Err(input_error(error.into())),
                }
            }
        }
    )*};
}
holders!(T, &T, Box<T>, Rc<T>, Arc<T>);

/// The error of one query that feeds another already has its place and cause.
#[cold]
pub(crate) fn input_error(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    match error.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => Error::new(ErrorKind::Input, theirs.to_string()).with_source(theirs),
    }
}

/// Gives a table's items to an output, and numbers them for errors and late rows.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    table: &'static str,
    names: &'static [&'static str],
    position: u64,
}

impl Reading {
    pub fn new(scan: &Scan) -> Self {
        Self { table: scan.table, names: scan.names, position: 0 }
    }

    pub fn table(&self) -> &'static str {
        self.table
    }

    /// Reads the columns `C` of the next item.
    #[inline(always)]
    pub fn give<T: InputType, C: Pick<T::Table>>(
        &mut self,
        item: impl Item<T::Item>,
        output: &mut impl ReaderOutput<C::Row>,
    ) -> Result<()> {
        self.give_digested::<T, C>(item, None, output)
    }

    #[inline(always)]
    pub(super) fn give_digested<T: InputType, C: Pick<T::Table>>(
        &mut self,
        item: impl Item<T::Item>,
        digester: Option<&mut Digester<C::Row>>,
        output: &mut impl ReaderOutput<C::Row>,
    ) -> Result<()> {
        self.position += 1;
        item.with_row(|item| match T::open(item) {
            InputEvent::Row(Change { kind, row }) => {
                let picked = C::pick(row).map_err(|error| error.named(self.names))?;
                if let Some(digester) = digester {
                    digester.add_row(kind, picked.lend());
                }
                if let Some(item) = C::keep(row) {
                    output.push_item(kind, item);
                }
                output.push(kind, picked.lend())?;
                output
                    .end_record(|| Origin::Input { position: self.position, whole: C::whole(row) });
                Ok(())
            }
            InputEvent::Watermark(millis) => {
                if let Some(digester) = digester {
                    digester.digest.add_watermark();
                }
                output.push_watermark(Watermark::through(millis))
            }
        })
        .map_err(|error| error.in_input(self.table, self.position))
    }
}
