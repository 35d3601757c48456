//! The source of a file or a directory.

use std::sync::Arc;

use super::descriptor::Metadata;
use table_core::connector::Options;
use table_runtime::Result;
use table_runtime::io::background::Worker;
use table_runtime::io::source::Scan;

use super::reader::{Reader, Recap};
use super::scans::Scans;
use super::{Location, Shelf};
use crate::codec::{Decoder, FromRecord};
use crate::connectors::filesystem::text::{Supply, TextSource, recap};

pub type FileSource<R, D> = TextSource<R, D, Files>;

pub struct Files;

impl<R: FromRecord, D: Decoder> FileSource<R, D> {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        Self::at(&options.into(), &scan)
    }

    pub(crate) fn at(location: &Location, scan: &Scan) -> Result<Self> {
        let supply = supply(location, scan, recap_with::<D>(&location.options, scan))?;
        Self::with_supply(supply, &location.options, scan)
    }
}

fn recap_with<D: Decoder>(options: &Options, scan: &Scan) -> Recap {
    let (options, stored) = (options.clone(), Scan { columns: scan.split()[0].to_vec(), ..*scan });
    Box::new(move |text| recap::<D>(&options, stored.clone(), text))
}

fn supply(location: &Location, scan: &Scan, recap: Recap) -> Result<Supply> {
    let shelf = Arc::new(Shelf::new(location, scan)?);
    let metadata =
        scan.split()[1].iter().filter_map(|(_, column)| Metadata::named(column.name())).collect();
    let reader = Reader { shelf: shelf.clone(), metadata, recap };
    Ok(Supply {
        name: location.path.display().to_string(),
        is_live: shelf.is_watched(),
        shelf: Some(shelf),
        pieces: Worker::new(1, move |handover| Scans::run(reader, handover)),
    })
}
