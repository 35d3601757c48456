//! Works out what a decoder knew at a place in a file. A checkpoint of format 1 does not say.

use std::io::Read;

use table_core::connector::Options;
use table_runtime::io::source::Scan;
use table_runtime::{Error, Result};

use crate::codec::Decoder;
use crate::framing::Window;
use crate::transport::chunks::{Chunks, KEPT_BYTES};
use crate::transport::decode_all;

/// Returns the decoder's state after this text, and the number of the next line. It gives no rows.
pub type Recap = Box<dyn Fn(&mut dyn Read) -> Result<(Vec<u8>, u64)> + Send>;

/// It is needed only if a finished file grows, so the upgrade does not decode every file.
pub fn recap<D: Decoder>(options: &Options, scan: &Scan) -> Recap {
    let (options, stored) = (options.clone(), Scan { columns: scan.split()[0].to_vec(), ..*scan });
    Box::new(move |text| decode::<D>(&options, stored.clone(), text))
}

fn decode<D: Decoder>(
    options: &Options,
    scan: Scan,
    text: &mut dyn Read,
) -> Result<(Vec<u8>, u64)> {
    let (mut decoder, mut window) = (D::new(options, scan)?, Window::new(D::FRAMING));
    let (mut chunks, mut spare, mut has_ended) = (Chunks::new(text), Vec::new(), false);
    while !has_ended {
        let chunk = chunks.next(std::mem::take(&mut spare), KEPT_BYTES);
        let chunk = chunk.map_err(|error| Error::io("read the file", error))?;
        has_ended = chunk.is_empty();
        if has_ended {
            window.end();
        } else {
            spare = window.append(chunk);
        }
        // An earlier run has dealt with each record, so only an error that cannot be passed counts.
        let mut undecoded = window.undecoded();
        while let Err((_, error)) = decode_all::<()>(&mut decoder, &mut window, |_, ()| Ok(())) {
            if std::mem::replace(&mut undecoded, window.undecoded()) == undecoded {
                return Err(error);
            }
        }
    }
    let mut state = Vec::new();
    decoder.save(&mut state);
    Ok((state, window.place().line))
}
