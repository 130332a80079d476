//! The elements of an XML text, one after another. Namespaces are not told apart.

use crate::text;
use nestwire_graph::{Error, Result};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use std::borrow::Cow;
use std::str::FromStr;

pub struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &[u8] {
        self.0.local_name().into_inner()
    }

    /// Calls `visit` with the name and the text of each. The text has its escapes still.
    pub fn each_attribute(&self, mut visit: impl FnMut(&[u8], &str) -> Result<()>) -> Result<()> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(Error::format)?;
            visit(attribute.key.local_name().into_inner(), str::from_utf8(&attribute.value).map_err(Error::format)?)?;
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let mut found = None;
        self.each_attribute(|own, text| {
            if own == name.as_bytes() {
                found = Some(quick_xml::escape::unescape(text).map_or_else(|_| text.into(), Cow::into_owned));
            }
            Ok(())
        })?;
        Ok(found)
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.text(name)?.map(|own| text::number(Some(own.trim()))).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T> {
        let missing = || Error::format(format_args!("<{}> lacks `{name}`", String::from_utf8_lossy(self.name())));
        self.optional(name)?.ok_or_else(missing)
    }

    /// Whole numbers with spaces between them.
    pub fn indices(&self, name: &str) -> Result<Vec<u32>> {
        self.text(name)?.unwrap_or_default().split_whitespace().map(|word| text::number(Some(word))).collect()
    }
}

/// Calls `visit` with each element. That returns whether it wants those within it too.
pub fn each_element(bytes: &[u8], visit: &mut dyn FnMut(&Element) -> Result<bool>) -> Result<()> {
    let text = text::decode(bytes);
    let mut reader = Reader::from_str(&text);
    let mut depth = 0_usize;
    let mut step = |reader: &mut Reader<&[u8]>| {
        match reader.read_event().map_err(Error::format)? {
            Event::Empty(start) => drop(visit(&Element(start))?),
            Event::Start(start) => {
                let element = Element(start);
                if visit(&element)? {
                    depth += 1;
                } else {
                    reader.read_to_end(element.0.name()).map_err(Error::format)?;
                }
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(Error::format("it is cut short: it ends before its elements do")),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    };
    loop {
        match step(&mut reader) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => {
                let read = text.as_bytes().iter().take(reader.buffer_position() as usize);
                return Err(error.at(format_args!("line {}", 1 + read.filter(|byte| **byte == b'\n').count())));
            }
        }
    }
}

/// XML has no way to write most control characters.
pub fn attribute_text(text: &str) -> String {
    quick_xml::escape::escape(
        text.replace(|letter: char| letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter), " "),
    )
    .into()
}
