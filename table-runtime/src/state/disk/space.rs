//! The keys that one state has in the engine.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::engine::{Bytes, Scan};
use crate::Result;
use crate::state::StateStore;

/// A longer key is replaced by its hash, which keeps indexes small and is within the engine's 64 KiB.
const LONGEST_KEY: usize = 64;
const PREFIX_BYTES: usize = 8;

/// Dropping it removes all its keys.
pub struct Space {
    store: Arc<StateStore>,
    number: u64,
}

impl Space {
    pub fn open(store: &Arc<StateStore>) -> Result<Self> {
        Ok(Self { number: store.engine()?.open_space(), store: store.clone() })
    }

    fn with_key<T>(&self, key: &[u8], call: impl FnOnce(&[u8]) -> T) -> T {
        // A hash is followed by zeros, and so is longer than any key that stands for itself.
        let mut whole = [0; PREFIX_BYTES + LONGEST_KEY + 1];
        let (prefix, rest) = whole.split_at_mut(PREFIX_BYTES);
        prefix.copy_from_slice(&self.number.to_be_bytes());
        if key.len() > LONGEST_KEY {
            let hash = Sha256::digest(key);
            rest[..hash.len()].copy_from_slice(&hash);
            return call(&whole);
        }
        rest[..key.len()].copy_from_slice(key);
        call(&whole[..PREFIX_BYTES + key.len()])
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        self.with_key(key, |key| self.store.engine()?.get(key))
    }

    /// `None` removes the key.
    pub fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        self.with_key(key, |key| self.store.engine()?.write(key, value))
    }

    /// The entries whose keys start with `prefix`, in the order of their keys. See [`Space::key_of`].
    pub fn scan(&self, prefix: &[u8]) -> Result<Scan> {
        self.with_key(prefix, |prefix| Ok(self.store.engine()?.scan(prefix)))
    }

    /// The key of an entry that a scan has found, if that is short.
    pub fn key_of(scanned: &[u8]) -> &[u8] {
        &scanned[PREFIX_BYTES..]
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        self.store.opened_engine().inspect(|engine| engine.close_space(self.number));
    }
}
