//! Slices, arrays and vectors of `u8` as `BYTES`.

use std::rc::Rc;
use std::sync::Arc;

use super::{BridgeError, FromSql, ToSql, made_from};
use crate::Lend;

#[diagnostic::do_not_recommend]
impl ToSql<Vec<u8>> for [u8] {
    #[inline]
    fn to_sql(&self) -> Result<impl Lend<Value = Vec<u8>>, BridgeError> {
        Ok(self)
    }
}

made_from!(Vec<u8>: Vec<u8>, &'a [u8], Box<[u8]>, Rc<[u8]>, Arc<[u8]>);

#[diagnostic::do_not_recommend]
impl<const N: usize> FromSql<'_, Vec<u8>> for [u8; N] {
    fn from_sql(bytes: &[u8]) -> Result<Self, BridgeError> {
        bytes.try_into().map_err(|_| super::list::wrong_length(bytes.len(), N))
    }
}
