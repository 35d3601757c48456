//! What the file system says of a file, by which a change shows without the file being read.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Times are nanoseconds since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp {
    pub length: u64,
    pub modified: u128,
    /// When it was last written, renamed or given another time. No program can set this.
    changed: u128,
    pub identity: Identity,
}

/// What a file keeps when it is renamed. Its device is left out, whose number a reboot can change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    inode: u64,
    /// It tells a file from an earlier one that had its inode. Not every file system knows it.
    created: Option<u128>,
}

table_core::persist! {
    [] Stamp { length, modified, changed, identity }
    [] Identity { inode, created }
}

impl Stamp {
    /// That of a pipe is always the same, so that it is read once.
    pub fn of(facts: &Metadata) -> Self {
        if !facts.is_file() {
            return Self::default();
        }
        let (inode, changed) = inode_and_change(facts);
        Self {
            length: facts.len(),
            modified: facts.modified().map_or(0, nanos),
            changed,
            identity: Identity { inode, created: facts.created().ok().map(nanos) },
        }
    }

    /// How long ago the file last changed, if the file system's clock is this machine's.
    pub fn age(&self) -> Duration {
        let last = self.modified.max(self.changed).max(self.identity.created.unwrap_or(0));
        let age = nanos(SystemTime::now()).saturating_sub(last);
        Duration::from_nanos(age.try_into().unwrap_or(u64::MAX))
    }

    /// Whether this is that file, and not a new one which has got its inode.
    pub fn is_same_file(&self, earlier: &Self) -> bool {
        let is_written_anew = self.length <= earlier.length && self.modified != earlier.modified;
        self.identity == earlier.identity
            && self.identity.is_known()
            && (self.identity.created.is_some() || !is_written_anew)
    }
}

impl Identity {
    pub fn is_known(self) -> bool {
        self != Self::default()
    }
}

fn nanos(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

#[cfg(unix)]
fn inode_and_change(facts: &Metadata) -> (u64, u128) {
    use std::os::unix::fs::MetadataExt;
    let changed = i128::from(facts.ctime()) * 1_000_000_000 + i128::from(facts.ctime_nsec());
    (facts.ino(), changed.try_into().unwrap_or(0))
}

#[cfg(not(unix))]
fn inode_and_change(_: &Metadata) -> (u64, u128) {
    (0, 0)
}
