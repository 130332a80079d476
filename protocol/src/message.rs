//! The envelope of JSON-RPC: lines, requests with their parameters, and replies.

use nestwire_graph::{Error, ErrorKind, Limit, Limits};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use std::borrow::Cow;
use std::io::{BufRead, Read};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const REFUSED: i32 = -32000;

/// An error with its code.
pub struct Failure(pub i32, pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(REFUSED, error)
    }
}

pub type Answer<T = Json> = Result<T, Failure>;

#[derive(Deserialize)]
pub struct Request<'a> {
    #[serde(borrow, default, deserialize_with = "id")]
    pub id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub method: Cow<'a, str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

/// Keeps an id of `null`, which is answered, apart from no id at all, which is not.
fn id<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    let id = <&RawValue>::deserialize(deserializer)?;
    if !is_id(id.get()) {
        return Err(serde::de::Error::custom(WHAT_AN_ID_IS));
    }
    Ok(Some(id))
}

const WHAT_AN_ID_IS: &str = "an `id` is a string, a number or null";

fn is_id(json: &str) -> bool {
    !json.starts_with(['{', '[']) && json != "true" && json != "false"
}

fn is_empty_array(json: &str) -> bool {
    json.strip_prefix('[').is_some_and(|rest| rest.trim_start() == "]")
}

impl<'a> Request<'a> {
    /// One without an envelope. `params` is JSON.
    pub fn new(method: &'a str, params: &'a str) -> Result<Self, Error> {
        let params = serde_json::from_str(params).map_err(|cause| Error::format(cause).at("not JSON").at(method))?;
        Ok(Self { id: None, method: method.into(), params })
    }

    /// `None` for anything else, such as an array, whose items serde would take for the members in their order.
    pub fn parse(json: &'a [u8]) -> Option<Self> {
        if json.starts_with(b"{") { serde_json::from_slice(json).ok() } else { None }
    }

    pub fn params<T: Deserialize<'a>>(&self) -> Answer<T> {
        let invalid = |error: Error| Failure(INVALID_PARAMS, error.at(&self.method));
        let text = self.params.map(RawValue::get).filter(|text| !is_empty_array(text)).unwrap_or("{}");
        if !text.starts_with('{') {
            return Err(invalid(Error::format("`params` is an object, with parameters by name")));
        }
        serde_json::from_str(text).map_err(|cause| {
            let is_too_large = cause.to_string().starts_with("number out of range");
            invalid(if is_too_large { Error::refused("numbers must be finite") } else { Error::format(cause) })
        })
    }
}

/// Binds a request's parameters to variables of the same names. Any other name is refused.
macro_rules! params {
    ($request:expr => $($name:ident: $type:ty),*) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Params {
            $($name: $type),*
        }
        let Params { $($name),* } = $request.params()?;
    };
}
pub(crate) use params;

/// The next line, unless the input has ended. Of one that is too long, only enough is kept to refuse it.
pub fn read_line(input: &mut impl BufRead, limits: &Limits) -> std::io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let most = limits.get(Limit::MessageBytes).saturating_add(1);
    if input.take(most).read_until(b'\n', &mut line)? as u64 == most && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(if line.is_empty() { None } else { Some(line) })
}

/// The id and the result are JSON text already.
pub fn reply(id: &str, answer: Answer<String>) -> String {
    match answer {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(Failure(code, error)) => {
            // Released clients know no `cancelled`.
            let kind = if error.kind() == ErrorKind::Cancelled { "refused" } else { kind_name(&error) };
            let error = json!({ "code": code, "message": error.to_string(), "data": { "kind": kind } });
            format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
        }
    }
}

/// For a line that is no request.
pub fn refusal_of(line: &[u8]) -> String {
    match serde_json::from_slice::<Json>(line) {
        Ok(json) => {
            let id = json["id"].to_string();
            let (id, cause) =
                if is_id(&id) { (&*id, "a request is an object with a `method`") } else { ("null", WHAT_AN_ID_IS) };
            reply(id, Err(Failure(INVALID_REQUEST, Error::format(cause))))
        }
        Err(cause) => reply("null", Err(Failure(PARSE_ERROR, Error::format(cause).at("not JSON")))),
    }
}

/// What programs call the kind of an error, such as `not_found`.
pub fn kind_name(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Cycle => "cycle",
        ErrorKind::Type => "type",
        ErrorKind::NotFound => "not_found",
        ErrorKind::Limit => "limit",
        ErrorKind::Format => "format",
        ErrorKind::Io => "io",
        ErrorKind::Cancelled => "cancelled",
        _ => "refused",
    }
}
