//! A file as a split.

use table_runtime::io::source::Split;

use super::bookmark::{Entry, Status};
use super::listing::Name;
use crate::transport::TextSplit;

/// An open file, from the place in its entry on. A file that has grown is a new split.
pub struct FileSplit {
    pub name: Name,
    /// As it was when the file was opened.
    pub entry: Entry,
    pub text: TextSplit,
}

impl FileSplit {
    /// Its entry, as far as the file has been decoded.
    pub fn entry_now(&self, status: Status) -> Entry {
        Entry {
            place: self.text.place,
            decoder: self.text.decoder.clone(),
            status,
            ..self.entry.clone()
        }
    }
}

impl AsMut<TextSplit> for FileSplit {
    fn as_mut(&mut self) -> &mut TextSplit {
        &mut self.text
    }
}

impl Split for FileSplit {
    type Position = (Name, Entry);

    fn id(&self) -> String {
        String::from_utf8_lossy(&self.name).into_owned()
    }

    fn position(&self) -> (Name, Entry) {
        (self.name.clone(), self.entry_now(Status::Begun))
    }

    fn seek(&mut self, _: (Name, Entry)) {
        unreachable!(
            "the enumerator takes all positions, since a name does not tell which file it is"
        )
    }
}
