//! What stands in the place of the engine without the feature `disk`. No job can ask for one then.

use std::convert::Infallible;
use std::iter::Empty;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::Result;
use crate::flow::spill::Scratch;

pub type Bytes = Vec<u8>;
pub type Scan = Empty<Result<(Bytes, Bytes)>>;

pub enum Engine {}

impl Engine {
    pub fn open(_: &Scratch, _limit: usize) -> Result<Self> {
        unreachable!("the disk backend cannot be chosen without its feature")
    }

    pub fn open_space(&self) -> u64 {
        match *self {}
    }

    pub fn close_space(&self, _: u64) {}

    pub fn get(&self, _: &[u8]) -> Result<Option<Bytes>> {
        match *self {}
    }

    pub fn write(&self, _: &[u8], _: Option<&[u8]>) -> Result<()> {
        match *self {}
    }

    pub fn scan(&self, _prefix: &[u8]) -> Scan {
        match *self {}
    }

    pub fn bytes(&self) -> u64 {
        match *self {}
    }
}

/// It has no values, and so costs neither room nor a branch, nor code to drop a `T`.
#[derive(Clone)]
pub struct OnDisk<T>(Infallible, PhantomData<T>);

impl<T> OnDisk<T> {
    pub fn new(_: T) -> Self {
        unreachable!("nothing is on disk without the feature")
    }
}

impl<T> Deref for OnDisk<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self.0 {}
    }
}

impl<T> DerefMut for OnDisk<T> {
    fn deref_mut(&mut self) -> &mut T {
        match self.0 {}
    }
}
