//! Functions of json.
