//! URLs and IPv4 addresses.

use std::fmt::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::{Charset, decoded, fill};

/// Those that `java.net.URL` has a handler for. With any other, a URL is malformed.
const PROTOCOLS: &[&str] = &["http", "https", "ftp", "file", "mailto", "jar", "jrt", "jmod"];

pub fn encode<'a>(buffer: &'a mut String, text: &str) -> &'a str {
    buffer.clear();
    buffer.extend(form_urlencoded::byte_serialize(text.as_bytes()));
    buffer
}

/// NULL for a broken escape, which the decoders of browsers let pass.
pub fn decode<'a>(buffer: &'a mut String, bytes: &mut Vec<u8>, text: &str) -> Option<&'a str> {
    bytes.clear();
    for (index, mut piece) in text.split('%').enumerate() {
        if index > 0 {
            let digits;
            (digits, piece) = piece.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
        }
        bytes.extend(piece.bytes().map(|byte| if byte == b'+' { b' ' } else { byte }));
    }
    Some(decoded(buffer, bytes, Charset::Utf8))
}

/// NULL for a malformed URL, and for a part that it lacks or that has no such name.
pub fn part<'a>(url: &'a str, name: &str) -> Option<&'a str> {
    let url = Url::parse(url)?;
    match name {
        "PROTOCOL" => Some(url.protocol),
        "AUTHORITY" => url.authority,
        "USERINFO" => url.user,
        "HOST" => Some(url.host),
        "FILE" => Some(url.file),
        "PATH" => Some(split(url.file, '?').0),
        "QUERY" => split(url.file, '?').1,
        "REF" => url.fragment,
        _ => None,
    }
}

/// The first value of `key`, not decoded.
pub fn query_value<'a>(url: &'a str, name: &str, key: &str) -> Option<&'a str> {
    let query = part(url, name).filter(|_| name == "QUERY")?;
    query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

/// The parts as Java finds them: as they are written, where the `url` crate would normalize them.
struct Url<'a> {
    protocol: &'static str,
    authority: Option<&'a str>,
    user: Option<&'a str>,
    host: &'a str,
    /// The path and the query.
    file: &'a str,
    fragment: Option<&'a str>,
}

impl<'a> Url<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (mut scheme, mut rest) = text.trim_matches(|c| c <= ' ').split_once(':')?;
        if scheme.eq_ignore_ascii_case("url") {
            (scheme, rest) = rest.split_once(':')?;
        }
        let protocol = *PROTOCOLS.iter().find(|known| known.eq_ignore_ascii_case(scheme))?;
        let (file, fragment) = split(rest, '#');
        let url = Self { protocol, authority: None, user: None, host: "", file, fragment };
        let after_slashes = match (protocol, file.strip_prefix("//")) {
            ("mailto", _) => return (!file.is_empty()).then_some(Self { fragment: None, ..url }),
            ("jar", _) => return file.contains("!/").then_some(url),
            (_, Some(rest)) if !rest.starts_with("//") => rest,
            _ => return Some(url),
        };
        let end = after_slashes.find(['/', '?']).unwrap_or(after_slashes.len());
        let (authority, file) = after_slashes.split_at(end);
        let (user, address) = match split(authority, '@') {
            (address, None) => (None, address),
            (_, Some(address)) if address.contains('@') => (None, ""),
            (user, Some(address)) => (Some(user), address),
        };
        Some(Self { authority: Some(authority), user, host: host(address)?, file, ..url })
    }
}

/// The address without its port, if both are well formed.
fn host(address: &str) -> Option<&str> {
    let end = match address.strip_prefix('[') {
        Some(rest) => {
            let (inner, _) = rest.split_once(']')?;
            split(inner, '%').0.parse::<Ipv6Addr>().ok().map(|_| inner.len() + 2)?
        }
        None => address.find(':').unwrap_or(address.len()),
    };
    match address.split_at(end) {
        (host, "" | ":") => Some(host),
        (host, port) => (port.strip_prefix(':')?.parse::<i32>().ok()? >= -1).then_some(host),
    }
}

fn split(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// In a short form such as `127.1`, the last number is the last byte.
pub fn address_number(text: &str) -> Option<i64> {
    let byte = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+'));
    let (mut numbers, mut bytes) = (text.split('.'), [0; 4]);
    bytes[3] = byte(numbers.next_back()?)?;
    for (index, digits) in numbers.enumerate() {
        *bytes[..3].get_mut(index)? = byte(digits)?;
    }
    Some(u32::from_be_bytes(bytes).into())
}

pub fn address_text(buffer: &mut String, number: i64) -> Option<&str> {
    let address = Ipv4Addr::from_bits(number.try_into().ok()?);
    Some(fill(buffer, |out| write!(out, "{address}")))
}
