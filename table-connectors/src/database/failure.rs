//! The ways in which a step on a server can fail.

use std::io;

use table_runtime::{Error, ErrorKind};

pub type Attempt<T> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// It may work on a new connection.
    Transient(String),
    /// The server has said no. The code is PostgreSQL's SQLSTATE, or MySQL's number.
    Refused {
        code: String,
        message: String,
    },
    Fatal(Error),
    /// The job has gone.
    Abandoned,
}

impl Failure {
    pub fn fatal(cause: impl Into<String>) -> Self {
        Self::Fatal(Error::new(ErrorKind::Io, cause))
    }

    pub fn protocol() -> Self {
        Self::fatal("the server has sent something that is not of its protocol")
    }

    pub fn has_code(&self, codes: &[&str]) -> bool {
        matches!(self, Self::Refused { code, .. } if codes.contains(&code.as_str()))
    }

    /// Has a refusal say what was tried, and how to mend that.
    #[must_use]
    pub fn explained(self, action: &str, cure: &str) -> Self {
        match self {
            Self::Refused { message, .. } => {
                Self::fatal(format!("cannot {action}: {message}; {cure}"))
            }
            other => other,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // That is how a certificate which is not trusted shows.
            io::ErrorKind::InvalidData => Self::fatal(error.to_string()),
            io::ErrorKind::UnexpectedEof => {
                Self::Transient("the server has closed the connection".to_owned())
            }
            _ => Self::Transient(error.to_string()),
        }
    }
}
