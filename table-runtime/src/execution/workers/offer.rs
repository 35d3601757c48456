//! A portion for whichever worker comes to it first. So one that has a hot key decodes less.

use std::sync::{Arc, Mutex, PoisonError};

use table_core::persist::Persist;

use crate::io::portion::Portion;

#[derive(Clone)]
pub struct Offer(Arc<Mutex<Option<Portion>>>);

impl Offer {
    pub fn new(portion: Portion) -> Self {
        Self(Arc::new(Mutex::new(Some(portion))))
    }

    /// `None` if another has taken it.
    pub fn take(&self) -> Option<Portion> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// In a cluster it is made to one worker only.
impl Persist for Offer {
    fn store(&self, out: &mut Vec<u8>) {
        self.take().unwrap_or_default().store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Portion::load(saved).map(Self::new)
    }
}
