//! The one error type, and the wording that its messages share.

use std::fmt::Display;
use std::path::Path;

/// A result whose error is Nestwire's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A node would hold itself, or a result would depend on itself.
    Cycle,
    /// A value or a wire has the wrong type.
    Type,
    /// No such node, port, kind or action.
    NotFound,
    /// The request is well formed, but breaks a rule.
    Refused,
    /// The work would exceed a size limit.
    Limit,
    /// A file or a message is malformed.
    Format,
    /// A file could not be read or written.
    Io,
    /// The evaluation was cancelled.
    Cancelled,
}

/// A refusal or a failure, with a message that names its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
    is_out_of_memory: bool,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string().into(), is_out_of_memory: false }
    }

    /// The usual way for a node to fail.
    pub fn refused(message: impl Display) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    /// Malformed input.
    pub fn format(message: impl Display) -> Self {
        Self::new(ErrorKind::Format, message)
    }

    /// Work that there is no memory for at present.
    pub fn out_of_memory(message: impl Display) -> Self {
        Self { is_out_of_memory: true, ..Self::new(ErrorKind::Limit, message) }
    }

    /// Whether the work was refused for [`Limit::MemoryBytes`](crate::Limit::MemoryBytes), and so may succeed later.
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The same error, with the place where it happened in front.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message).into(), ..self }
    }

    /// A value or a wire of the wrong type.
    pub fn mistyped(message: impl Display) -> Self {
        Self::new(ErrorKind::Type, message)
    }

    /// A file that could not be read or written.
    pub fn io(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Io, cause).at(path.display())
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, cause)
    }
}

/// "`what` \`name\`", followed by the nearest of the names that do exist.
pub fn not_found<'a>(what: impl Display, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let typed: String = name.to_lowercase().chars().take(64).collect();
    let nearest = known
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    let hint = nearest.map(|(_, nearest)| format!("; did you mean `{nearest}`?")).unwrap_or_default();
    Error::new(ErrorKind::NotFound, format_args!("{what} `{name}`{hint}"))
}

/// The first few, for a message. `None` if there are none.
pub fn some_names(names: impl IntoIterator<Item = impl Display>) -> Option<String> {
    const MOST_SHOWN: usize = 5;
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(MOST_SHOWN).map(|name| format!("`{name}`")));
    if shown.is_empty() {
        return None;
    }
    let rest = if names.next().is_some() { " and others" } else { "" };
    Some(shown.join(", ") + rest)
}

/// A place in a text.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    offset: usize,
    line: usize,
    column: usize,
}

impl Place {
    /// The start of a text.
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// Counts on to where `piece` was borrowed from `text`. `None` if that is not further on in it.
    pub fn on_to(self, text: &str, piece: &str) -> Option<Self> {
        let offset = piece.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        let mut place = Self { offset, ..self };
        for letter in text.get(self.offset..offset)?.chars() {
            if letter == '\n' {
                place.line += 1;
                place.column = 1;
            } else {
                place.column += 1;
            }
        }
        Some(place)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
