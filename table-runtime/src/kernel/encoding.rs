//! Encodings, hashes and URLs.
