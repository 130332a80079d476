//! A PLY file as tables of numbers, whatever they mean.

use crate::text;
use nestwire_graph::{Error, Result, within_limit};

/// The type of a number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
    pub numbers: Vec<f64>,
    /// The length of each list.
    pub lengths: Vec<usize>,
}

#[derive(Default)]
pub struct Table {
    pub elements: Vec<Element>,
    /// MeshLab names a texture in a comment.
    pub texture: Option<String>,
    pub has_undeclared_columns: bool,
}

enum Body<'a> {
    /// The lines to come, and what is left of the current one.
    Text(std::str::Split<'a, [char; 2]>, std::str::SplitAsciiWhitespace<'a>),
    Binary {
        rest: &'a [u8],
        big_endian: bool,
    },
}

impl Scalar {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return Err(Error::format(format_args!("`{name:.40}` is not a type of PLY"))),
        })
    }
}

impl Body<'_> {
    fn next(&mut self, scalar: Scalar) -> Result<f64> {
        let ends = || Error::format("the file ends too soon");
        let (rest, big_endian) = match self {
            Self::Text(lines, words) => loop {
                match words.next() {
                    None => *words = lines.next().ok_or_else(ends)?.split_ascii_whitespace(),
                    word if matches!(scalar, Scalar::Float(_)) => return text::real(word),
                    word => return text::number(word),
                }
            },
            Self::Binary { rest, big_endian } => (rest, *big_endian),
        };
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = scalar;
        let bytes = rest.split_off(..size).ok_or_else(ends)?.iter();
        let shift_in = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if big_endian { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) };
        Ok(match scalar {
            Scalar::Unsigned(_) => bits as f64,
            Scalar::Signed(_) => ((bits as i64) << (64 - 8 * size) >> (64 - 8 * size)) as f64,
            Scalar::Float(4) => f32::from_bits(bits as u32).into(),
            Scalar::Float(_) => f64::from_bits(bits),
        })
    }
}

/// The last byte of the first line. It must hold for the header, since a binary body may begin with a line feed.
fn line_end_of(bytes: &[u8]) -> u8 {
    let mut from_first_end = bytes.iter().skip_while(|byte| !b"\r\n".contains(byte));
    if from_first_end.find(|&&byte| byte != b'\r') == Some(&b'\n') { b'\n' } else { b'\r' }
}

impl Table {
    pub fn read(bytes: &[u8], limit: u64) -> Result<Self> {
        let mut table = Self::default();
        let mut format = String::new();
        let mut rest = bytes;
        let line_end = line_end_of(bytes);
        for (line, number) in bytes.split_inclusive(|&byte| byte == line_end).zip(1..) {
            rest = &rest[line.len()..];
            let line = text::decode(line);
            match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                [magic] if number == 1 && magic.eq_ignore_ascii_case("ply") => {}
                _ if number == 1 => break,
                ["format", name, ..] => format = name.into(),
                ["end_header"] => {
                    table.read_body(&format, rest)?;
                    return Ok(table);
                }
                ref words => {
                    table.read_header_line(words, limit).map_err(|error| error.at(format_args!("line {number}")))?
                }
            }
        }
        Err(Error::format("a PLY file has a header from `ply` to `end_header`"))
    }

    fn read_header_line(&mut self, words: &[&str], limit: u64) -> Result<()> {
        let (length, scalar, name) = match *words {
            ["property", "list", length, scalar, name] => (Some(Scalar::named(length)?), scalar, name),
            ["property", scalar, name] => (None, scalar, name),
            ["element", name, count] => {
                let count = text::number(Some(count))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
                return within_limit(count as u64, limit);
            }
            ["property" | "element", ..] => {
                return Err(Error::format(format_args!("this `{}` line is malformed", words[0])));
            }
            ["comment", "TextureFile", ref file @ ..] => {
                self.texture = Some(file.join(" "));
                return Ok(());
            }
            // Some programs write comments without their keyword.
            _ => return Ok(()),
        };
        let element = self.elements.last_mut().ok_or_else(|| Error::format("a property comes before any element"))?;
        element.properties.push(Property {
            name: name.into(),
            scalar: Scalar::named(scalar)?,
            length,
            numbers: Vec::new(),
            lengths: Vec::new(),
        });
        Ok(())
    }

    fn read_body(&mut self, format: &str, rest: &[u8]) -> Result<()> {
        let decoded;
        let mut body = match format {
            "ascii" => {
                decoded = text::decode(rest);
                Body::Text(decoded.split(['\n', '\r']), "".split_ascii_whitespace())
            }
            "binary_little_endian" => Body::Binary { rest, big_endian: false },
            "binary_big_endian" => Body::Binary { rest, big_endian: true },
            _ => return Err(Error::format(format_args!("`{format:.40}` is not a format of PLY"))),
        };
        for Element { name, count, properties } in &mut self.elements {
            if properties.is_empty() {
                continue;
            }
            for row in 0..*count {
                for property in properties.iter_mut() {
                    property.read_row(&mut body).map_err(|error| error.at(format_args!("{name} {row} of {count}")))?;
                }
                if let Body::Text(_, words) = &mut body {
                    self.has_undeclared_columns |= words.count() > 0;
                }
            }
        }
        Ok(())
    }
}

impl Property {
    fn read_row(&mut self, body: &mut Body) -> Result<()> {
        let mut count = 1;
        if let Some(length) = self.length {
            count = body.next(length)? as usize;
            self.lengths.push(count);
        }
        for _ in 0..count {
            self.numbers.push(body.next(self.scalar)?);
        }
        Ok(())
    }
}
