//! Tells whether a watched file may still be being written.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::listing::{Listed, Name};
use super::stamp::Stamp;

/// A file that has not changed for this long is taken to be complete.
pub const STILL_AFTER: Duration = Duration::from_secs(5);

/// What the last scan has seen of the files that were not read to their end.
#[derive(Default)]
pub struct Stillness {
    /// `None` before the first scan.
    sightings: Option<HashMap<Name, Sighting>>,
}

struct Sighting {
    stamp: Stamp,
    /// `None` if it is still.
    still_at: Option<Instant>,
    has_changed: bool,
}

impl Stillness {
    /// The file system's clock may be another machine's. So the age that it gives counts only in the
    /// first scan, which has nothing else to go by.
    pub fn note(&mut self, files: &[&Listed]) {
        let (earlier, now) = (self.sightings.take(), Instant::now());
        let sighting = |file: &Listed| {
            let (still_at, has_changed) = match earlier.as_ref().map(|seen| seen.get(&file.name)) {
                _ if !file.facts.is_file() => (None, false),
                None => (Some(now + STILL_AFTER.saturating_sub(file.stamp.age())), false),
                Some(Some(seen)) if seen.stamp == file.stamp => (seen.still_at, seen.has_changed),
                Some(seen) => (Some(now + STILL_AFTER), seen.is_some()),
            };
            Sighting { stamp: file.stamp, still_at: still_at.filter(|at| *at > now), has_changed }
        };
        self.sightings =
            Some(files.iter().map(|file| (file.name.clone(), sighting(file))).collect());
    }

    /// When the file will be still, unless it changes. `None` if it was at the last scan.
    pub fn still_at(&self, file: &Listed) -> Option<Instant> {
        self.sighting(file)?.still_at
    }

    pub fn is_still(&self, file: &Listed) -> bool {
        self.still_at(file).is_none()
    }

    /// Whether two scans have seen it differently, so that it may never be still.
    pub fn has_changed(&self, file: &Listed) -> bool {
        self.sighting(file).is_some_and(|sighting| sighting.has_changed)
    }

    fn sighting(&self, file: &Listed) -> Option<&Sighting> {
        self.sightings.as_ref()?.get(&file.name)
    }
}
