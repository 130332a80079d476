//! What became of a call.

use nestwire_graph::ErrorKind;

/// What became of a call. After an error nothing has changed, and `nestwire_result` has its message.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It went well.
    Ok = 0,
    /// No error: the draw is done, but some nodes failed and draw nothing. The result names them.
    Incomplete = 1,
    /// It breaks a rule, or Nestwire has a fault.
    Refused = 2,
    /// There is no such node, port, kind or method.
    NotFound = 3,
    /// A value or a wire has the wrong type.
    Type = 4,
    /// A node would hold itself, or a result depend on itself.
    Cycle = 5,
    /// The work would be over a limit.
    Limit = 6,
    /// A file or a request is malformed.
    Format = 7,
    /// A file could not be read or written.
    Io = 8,
    /// `nestwire_cancel` has stopped it.
    Cancelled = 9,
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Type => Self::Type,
            ErrorKind::Cycle => Self::Cycle,
            ErrorKind::Limit => Self::Limit,
            ErrorKind::Format => Self::Format,
            ErrorKind::Io => Self::Io,
            ErrorKind::Cancelled => Self::Cancelled,
            _ => Self::Refused,
        }
    }
}
